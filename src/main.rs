fn main() -> std::process::ExitCode {
    lightlag::cli::main()
}
