//! What all of the scene's pipelines have in common.

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;
/// Every adapter supports four.
pub const SAMPLES: u32 = 4;

/// A shader from `shaders/`, with the shared declarations in front of it.
macro_rules! shader {
    ($name:literal) => {
        wgpu::ShaderModuleDescriptor {
            label: Some($name),
            source: wgpu::ShaderSource::Wgsl(
                concat!(
                    include_str!("../../shaders/view.wgsl"),
                    include_str!(concat!("../../shaders/", $name, ".wgsl"))
                )
                .into(),
            ),
        }
    };
}
pub(super) use shader;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layer {
    /// Covers everything, and is covered by everything.
    Backdrop,
    Solid,
    /// Adds to what is there, unless something solid is in front.
    Light,
}

pub struct Drawing<'a> {
    pub shader: &'a wgpu::ShaderModule,
    pub fragment: &'a str,
    pub layer: Layer,
    pub topology: wgpu::PrimitiveTopology,
    pub buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    /// Group 1, after the view.
    pub own_layout: Option<&'a wgpu::BindGroupLayout>,
}

pub struct Pipelines<'a> {
    pub device: &'a wgpu::Device,
    pub view_layout: wgpu::BindGroupLayout,
    format: wgpu::TextureFormat,
}

impl<'a> Pipelines<'a> {
    pub fn new(device: &'a wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let view_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("view"),
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
                ty: wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            }],
        });
        Pipelines {
            device,
            view_layout,
            format,
        }
    }

    pub fn build(&self, drawing: &Drawing) -> wgpu::RenderPipeline {
        let groups: Vec<_> = [Some(&self.view_layout), drawing.own_layout]
            .into_iter()
            .filter(Option::is_some)
            .collect();
        let layout = self
            .device
            .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &groups,
                ..Default::default()
            });
        let add = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::One,
            dst_factor: wgpu::BlendFactor::One,
            operation: wgpu::BlendOperation::Add,
        };
        let is_mesh = drawing.topology == wgpu::PrimitiveTopology::TriangleList
            && drawing.layer != Layer::Backdrop;
        self.device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(drawing.fragment),
                layout: Some(&layout),
                vertex: wgpu::VertexState {
                    module: drawing.shader,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: drawing.buffers,
                },
                primitive: wgpu::PrimitiveState {
                    topology: drawing.topology,
                    cull_mode: is_mesh.then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(drawing.layer == Layer::Solid),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: SAMPLES,
                    ..Default::default()
                },
                fragment: Some(wgpu::FragmentState {
                    module: drawing.shader,
                    entry_point: Some(drawing.fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState {
                        blend: (drawing.layer == Layer::Light).then_some(wgpu::BlendState {
                            color: add,
                            alpha: add,
                        }),
                        ..self.format.into()
                    })],
                }),
                multiview_mask: None,
                cache: None,
            })
    }
}
