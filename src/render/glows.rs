//! Draws everything that is only light.

use super::instances::Instances;
use super::pipeline::{Drawing, Layer, Pipelines, shader};
use crate::scene::Scene;

pub struct Glows {
    pipeline: wgpu::RenderPipeline,
    instances: Instances,
}

impl Glows {
    pub fn new(pipelines: &Pipelines) -> Self {
        let pipeline = pipelines.build(&Drawing {
            shader: &pipelines.device.create_shader_module(shader!("glow")),
            fragment: "fragment",
            layer: Layer::Light,
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            buffers: &[Instances::layout(
                &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32x4],
            )],
            own_layout: None,
        });
        Glows {
            pipeline,
            instances: Instances::default(),
        }
    }

    pub fn prepare(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) {
        let eye = scene.camera.position;
        let instances = scene.glows.iter().map(|glow| {
            [
                (glow.head - eye).extend(glow.radius),
                (glow.tail - eye).extend(glow.least_size),
                glow.colour.extend(glow.tail_share),
            ]
        });
        self.instances.fill(device, queue, instances);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.instances.draw(pass, &self.pipeline, 0, 4);
    }
}
