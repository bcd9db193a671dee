//! Draws craft and their ghosts.

use super::instances::Instances;
use super::pipeline::{Drawing, Layer, Pipelines, shader};
use crate::scene::{Hull, Model, Scene};
use glam::Vec3;
use wgpu::util::DeviceExt;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Vertex(Vec3, Vec3, u32);

pub struct Hulls {
    mesh: wgpu::Buffer,
    /// Solid craft, then ghosts.
    layers: [(wgpu::RenderPipeline, Instances); 2],
}

impl Hulls {
    pub fn new(pipelines: &Pipelines) -> Self {
        let vertices: Vec<_> = Hull::fighter()
            .vertices
            .iter()
            .map(|v| Vertex(v.position, v.normal, v.paint))
            .collect();
        let mesh = pipelines
            .device
            .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: Some("hull"),
                contents: bytemuck::cast_slice(&vertices),
                usage: wgpu::BufferUsages::VERTEX,
            });
        let shader = &pipelines.device.create_shader_module(shader!("hull"));
        let layers = [("fragment", Layer::Solid), ("ghost", Layer::Light)].map(|(fragment, layer)| {
            let buffers = &[
                Some(wgpu::VertexBufferLayout {
                    array_stride: size_of::<Vertex>() as u64,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Uint32],
                }),
                Instances::layout(&const { wgpu::vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x4] }),
            ];
            let topology = wgpu::PrimitiveTopology::TriangleList;
            let drawing = Drawing { shader, fragment, layer, topology, buffers, own_layout: None };
            (pipelines.build(&drawing), Instances::default())
        });
        Hulls { mesh, layers }
    }

    pub fn prepare(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, scene: &Scene) {
        let instance = |model: &Model| {
            [
                model.attitude.into(),
                (model.position - scene.camera.position).extend(model.flare),
                model.colour.extend(1.0),
            ]
        };
        for ((_, instances), models) in self.layers.iter_mut().zip([&scene.craft, &scene.ghosts]) {
            instances.fill(device, queue, models.iter().map(instance));
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.mesh.slice(..));
        for (pipeline, instances) in &self.layers {
            instances.draw(pass, pipeline, 1, Hull::fighter().vertices.len() as u32);
        }
    }
}
