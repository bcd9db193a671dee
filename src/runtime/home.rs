//! The user's folder: pilot keys and logs.

use crate::net::{Desync, Identity};
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum HomeError {
    #[error("this system has no folder for a user's data; set LIGHTLAG_HOME to one")]
    Homeless,
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    #[error("{} is not a key: it should be 32 bytes long; move it away and a new one is made", .0.display())]
    DamagedKey(PathBuf),
}

pub struct Home(PathBuf);

/// A key that no other running copy of the game will use until this is dropped.
#[cfg_attr(not(feature = "client"), allow(dead_code))]
pub struct HeldKey {
    pub identity: Identity,
    _lock: File,
}

impl Home {
    /// `LIGHTLAG_HOME`, or the platform's folder. Nothing is created until it is needed.
    pub fn find() -> Result<Home, HomeError> {
        let named = std::env::var_os("LIGHTLAG_HOME")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from);
        let usual = || {
            Some(
                directories::ProjectDirs::from("", "", "lightlag")?
                    .data_dir()
                    .to_owned(),
            )
        };
        named.or_else(usual).map(Home).ok_or(HomeError::Homeless)
    }

    /// The first key that is free. A restart so finds its old seat, and a second copy gets its own.
    #[cfg_attr(not(feature = "client"), allow(dead_code))]
    pub fn take_key(&self) -> Result<HeldKey, HomeError> {
        let folder = self.folder("keys")?;
        let mut number = 0;
        loop {
            number += 1;
            let path = folder.join(format!("pilot-{number}.key"));
            let blame = |error| HomeError::File(path.clone(), error);
            if !path.exists() {
                create_key(&folder, &path).map_err(blame)?;
            }
            let file = File::open(&path).map_err(blame)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => continue,
                Err(TryLockError::Error(error)) => return Err(blame(error)),
                Ok(()) => {}
            }
            let mut secret = Vec::new();
            (&file).take(33).read_to_end(&mut secret).map_err(blame)?;
            let secret = secret.try_into().map_err(|_| HomeError::DamagedKey(path))?;
            return Ok(HeldKey {
                identity: Identity::from_secret(secret),
                _lock: file,
            });
        }
    }

    /// Adds a line to the log of desyncs, and returns the log's path.
    pub fn log_desync(&self, version: &str, desync: &Desync) -> Result<PathBuf, HomeError> {
        let path = self.folder("logs")?.join("desyncs.log");
        let line = format!("{version}: tick {}: {}\n", desync.tick, desync.field);
        let written = File::options()
            .create(true)
            .append(true)
            .open(&path)
            .and_then(|mut log| log.write_all(line.as_bytes()));
        written
            .map(|()| path.clone())
            .map_err(|error| HomeError::File(path, error))
    }

    fn folder(&self, name: &str) -> Result<PathBuf, HomeError> {
        let path = self.0.join(name);
        std::fs::create_dir_all(&path)
            .map(|()| path.clone())
            .map_err(|error| HomeError::File(path, error))
    }
}

/// A temporary file is readable by its owner alone, and takes its name only when it is whole.
fn create_key(folder: &Path, path: &Path) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(Identity::generate().secret())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        // Another copy of the game made it first.
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_copy_gets_its_own_key_and_a_restart_gets_its_old_one() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home(folder.path().to_owned());
        let (first, second) = (home.take_key().unwrap(), home.take_key().unwrap());
        let secret = *first.identity.secret();
        assert_ne!(second.identity.secret(), &secret);
        drop(first);
        assert_eq!(home.take_key().unwrap().identity.secret(), &secret);
    }

    #[test]
    fn a_key_is_private_and_a_damaged_one_is_reported_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (home, path) = (
            Home(folder.path().to_owned()),
            folder.path().join("keys/pilot-1.key"),
        );
        drop(home.take_key().unwrap());
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077,
            0
        );
        std::fs::write(&path, "short").unwrap();
        assert!(matches!(home.take_key(), Err(HomeError::DamagedKey(named)) if named == path));
        assert_eq!(std::fs::read(&path).unwrap(), b"short");
    }
}
