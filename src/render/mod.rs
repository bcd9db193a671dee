//! Draws a [`Scene`] with wgpu. It takes a scene and nothing else, and knows nothing of windows.
//!
//! There is one file and one shader for each kind of drawing, and one draw call for all of a kind.

mod glows;
mod hulls;
mod instances;
mod pipeline;
mod sky;

use crate::scene::{Camera, PLANET, SUN, Scene};
use glam::{Mat4, Vec4};
use glows::Glows;
use hulls::Hulls;
use pipeline::{DEPTH_FORMAT, Pipelines, SAMPLES};
use sky::Sky;

/// As `View` in `shaders/view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct View {
    rotation: Mat4,
    projection: Mat4,
    sun: Vec4,
    planet: Vec4,
}

/// What is drawn into before it is resolved into the picture.
struct Attachments {
    size: wgpu::Extent3d,
    colour: wgpu::TextureView,
    depth: wgpu::TextureView,
}

pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    view: wgpu::Buffer,
    view_group: wgpu::BindGroup,
    attachments: Option<Attachments>,
    sky: Sky,
    hulls: Hulls,
    glows: Glows,
}

impl Renderer {
    /// Pictures will have `format`, which must not be sRGB: the shaders apply gamma themselves.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let pipelines = Pipelines::new(device, format);
        let view = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("view"),
            size: size_of::<View>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let view_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("view"),
            layout: &pipelines.view_layout,
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: view.as_entire_binding(),
            }],
        });
        Renderer {
            device: device.clone(),
            queue: queue.clone(),
            view,
            view_group,
            attachments: None,
            sky: Sky::new(&pipelines, queue),
            hulls: Hulls::new(&pipelines),
            glows: Glows::new(&pipelines),
        }
    }

    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        picture: &wgpu::TextureView,
        scene: &Scene,
    ) {
        let size = picture.texture().size();
        let view = View {
            rotation: Mat4::from_quat(scene.camera.attitude.inverse()),
            projection: Camera::projection(size.width as f32 / size.height as f32),
            sun: SUN.extend(0.0),
            planet: PLANET,
        };
        self.queue
            .write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        self.hulls.prepare(&self.device, &self.queue, scene);
        self.glows.prepare(&self.device, &self.queue, scene);

        self.attachments
            .take_if(|attachments| attachments.size != size);
        let attachments = self
            .attachments
            .get_or_insert_with(|| Attachments::new(&self.device, picture.texture()));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("scene"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &attachments.colour,
                depth_slice: None,
                resolve_target: Some(picture),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Discard,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &attachments.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.view_group, &[]);
        self.sky.draw(&mut pass);
        self.hulls.draw(&mut pass);
        self.glows.draw(&mut pass);
    }
}

impl Attachments {
    fn new(device: &wgpu::Device, picture: &wgpu::Texture) -> Self {
        let attachment = |format| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: Some("attachment"),
                size: picture.size(),
                mip_level_count: 1,
                sample_count: SAMPLES,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        };
        Attachments {
            size: picture.size(),
            colour: attachment(picture.format()),
            depth: attachment(DEPTH_FORMAT),
        }
    }
}
