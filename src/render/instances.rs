//! A buffer of instances that is filled afresh for each picture.

use glam::Vec4;

/// Every kind of instance is three vectors of four.
pub type Instance = [Vec4; 3];

#[derive(Default)]
pub struct Instances {
    buffer: Option<wgpu::Buffer>,
    count: u32,
}

impl Instances {
    pub fn layout(attributes: &[wgpu::VertexAttribute; 3]) -> Option<wgpu::VertexBufferLayout<'_>> {
        Some(wgpu::VertexBufferLayout {
            array_stride: size_of::<Instance>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes,
        })
    }

    pub fn fill(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        instances: impl Iterator<Item = Instance>,
    ) {
        let instances: Vec<Instance> = instances.collect();
        let bytes: &[u8] = bytemuck::cast_slice(&instances);
        self.count = instances.len() as u32;
        self.buffer
            .take_if(|buffer| buffer.size() < bytes.len() as u64);
        let buffer = self.buffer.get_or_insert_with(|| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("instances"),
                size: bytes.len().max(4096).next_power_of_two() as u64,
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        queue.write_buffer(buffer, 0, bytes);
    }

    /// Draws `vertices` for each instance, with the instances in vertex buffer `slot`.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        slot: u32,
        vertices: u32,
    ) {
        if let Some(buffer) = self.buffer.as_ref().filter(|_| self.count > 0) {
            pass.set_pipeline(pipeline);
            pass.set_vertex_buffer(slot, buffer.slice(..));
            pass.draw(0..vertices, 0..self.count);
        }
    }
}
