//! A window's surface and GPU, with the scene and the HUD drawn onto it.

use crate::render::Renderer;
use crate::scene::Scene;
use crate::ui::LAYOUT_SIZE;
use anyhow::Context;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

const NO_GPU: &str = "no graphics driver can draw this window; install one for Vulkan, OpenGL, \
    Metal or Direct3D 12 (on Debian and Ubuntu, mesa-vulkan-drivers works even with no GPU)";

pub struct Display {
    pub window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    device: wgpu::Device,
    queue: wgpu::Queue,
    is_lost: Arc<AtomicBool>,
    renderer: Renderer,
    hud: egui::Context,
    hud_renderer: egui_wgpu::Renderer,
}

impl Display {
    pub fn new(window: Arc<Window>, handle: OwnedDisplayHandle) -> anyhow::Result<Self> {
        // Every backend is offered, so one that is missing gives way to the next.
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(handle)),
        );
        let surface = instance
            .create_surface(Arc::clone(&window))
            .context(NO_GPU)?;
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: Some(&surface),
            ..Default::default()
        }))
        .context(NO_GPU)?;
        let required_limits =
            wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits,
            ..Default::default()
        }))
        .context(NO_GPU)?;
        let is_lost = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&is_lost);
        device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));

        let format =
            egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&adapter).formats)
                .context(NO_GPU)?;
        let config = wgpu::SurfaceConfiguration {
            format,
            present_mode: wgpu::PresentMode::AutoVsync,
            // A picture queued is a picture of older input.
            desired_maximum_frame_latency: 1,
            ..surface.get_default_config(&adapter, 1, 1).context(NO_GPU)?
        };
        Ok(Display {
            renderer: Renderer::new(&device, &queue, format),
            hud: egui::Context::default(),
            hud_renderer: egui_wgpu::Renderer::new(&device, format, Default::default()),
            is_configured: false,
            window,
            surface,
            config,
            device,
            queue,
            is_lost,
        })
    }

    /// The surface or the device is gone, and a new display must be made.
    pub fn is_lost(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed)
    }

    /// Draws one picture. `compose` paints the HUD and gives the scene; it is called as late as can
    /// be, to show the newest input. If it could be drawn, the next one is asked for.
    pub fn draw(&mut self, mut compose: impl FnMut(&egui::Painter) -> Scene) {
        let Some(picture) = self.acquire() else {
            return;
        };
        let pixels = egui::vec2(self.config.width as f32, self.config.height as f32);
        let scale = (pixels / LAYOUT_SIZE).min_elem().clamp(0.25, 8.0);
        let area = egui::Rect::from_min_size(egui::Pos2::ZERO, pixels / scale);
        let mut input = egui::RawInput {
            screen_rect: Some(area),
            ..Default::default()
        };
        input
            .viewports
            .entry(input.viewport_id)
            .or_default()
            .native_pixels_per_point = Some(scale);
        let mut scene = Scene::default();
        let mut output = self.hud.run_ui(input, |ui| {
            scene = compose(&ui.painter().with_clip_rect(area))
        });

        let (device, queue) = (&self.device, &self.queue);
        let view = &picture.texture.create_view(&Default::default());
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, view, &scene);

        for (id, deltas) in output.textures_delta.set.drain() {
            deltas
                .iter()
                .for_each(|delta| self.hud_renderer.update_texture(device, queue, id, delta));
        }
        let shapes = self.hud.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [self.config.width, self.config.height],
            pixels_per_point: output.pixels_per_point,
        };
        let uploads =
            self.hud_renderer
                .update_buffers(device, queue, &mut encoder, &shapes, &screen);
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Load,
            store: wgpu::StoreOp::Store,
        };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("hud"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..Default::default()
        });
        self.hud_renderer
            .render(&mut pass.forget_lifetime(), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output
            .textures_delta
            .free
            .drain()
            .for_each(|id| self.hud_renderer.free_texture(&id));

        self.window.pre_present_notify();
        queue.present(picture);
        self.window.request_redraw();
    }

    fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        let size = self.window.inner_size();
        let side_max = self.device.limits().max_texture_dimension_2d;
        if size.width.min(size.height) == 0 || size.width.max(size.height) > side_max {
            return None;
        }
        if !self.is_configured
            || (size.width, size.height) != (self.config.width, self.config.height)
        {
            (self.config.width, self.config.height) = (size.width, size.height);
            self.surface.configure(&self.device, &self.config);
        }
        let acquired = self.surface.get_current_texture();
        self.is_configured = !matches!(acquired, Acquired::Suboptimal(_) | Acquired::Outdated);
        match acquired {
            Acquired::Success(picture) | Acquired::Suboptimal(picture) => return Some(picture),
            Acquired::Lost | Acquired::Validation => self.is_lost.store(true, Ordering::Relaxed),
            Acquired::Outdated => self.window.request_redraw(),
            Acquired::Timeout | Acquired::Occluded => {}
        }
        None
    }
}
