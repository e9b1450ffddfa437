//! Loading the scene, which uses every kind of resource.

use std::fmt::Display;

use bstpak::{Asset, Origin, ResourceFile, ResourceKind, ResourceManager};

use crate::Result;
use crate::texture::Texture;

pub struct Scene {
    pub objects: Vec<Object>,
    /// For each piece of audio, the loudness of each sample, from 0 to 1.
    pub tracks: Vec<(ResourceKind, Vec<f32>)>,
    pub requests: Vec<Request>,
}

pub struct Object {
    pub mesh: tobj::Mesh,
    pub texture: Texture,
    /// Whether it gives light, and so is not shaded.
    pub glows: bool,
}

/// What was asked for, and what answered.
pub struct Request {
    pub kind: ResourceKind,
    pub asked: String,
    pub found: String,
    pub origin: Origin,
}

impl Scene {
    pub fn load(resources: &ResourceManager) -> Result<Self> {
        let mut loader = Loader { resources, requests: Vec::new() };
        let objects = loader.objects("room")?;
        // Two files are called `theme.wav`, and the kind tells them apart.
        let tracks = vec![
            (ResourceKind::Sound, loader.track(ResourceKind::Sound, "theme")?),
            (ResourceKind::Music, loader.track(ResourceKind::Music, "theme")?),
        ];
        Ok(Self { objects, tracks, requests: loader.requests })
    }
}

struct Loader<'a> {
    resources: &'a ResourceManager,
    requests: Vec<Request>,
}

impl Loader<'_> {
    /// Each object of a mesh file has the material of the same name.
    fn objects(&mut self, name: &str) -> Result<Vec<Object>> {
        let file = self.path(ResourceKind::Mesh, name)?;
        let (models, _) = tobj::load_obj(file.path(), &tobj::GPU_LOAD_OPTIONS)
            .map_err(load_error(file.name()))?;
        models.into_iter().map(|model| self.with_material(model.mesh, &model.name)).collect()
    }

    /// A material names its texture with no folder, as in `<material texture="wall.tga"/>`.
    fn with_material(&mut self, mesh: tobj::Mesh, material: &str) -> Result<Object> {
        let file = self.bytes(ResourceKind::Material, material)?;
        let document =
            roxmltree::Document::parse(file.as_str()?).map_err(load_error(file.name()))?;
        let material = document.root_element();
        let texture = material.attribute("texture").ok_or("it has no `texture` attribute");
        let texture = self.texture(texture.map_err(load_error(file.name()))?)?;
        Ok(Object { mesh, texture, glows: material.attribute("glows") == Some("true") })
    }

    fn texture(&mut self, name: &str) -> Result<Texture> {
        let file = self.bytes(ResourceKind::Texture, name)?;
        Ok(Texture::decode(&file).map_err(load_error(file.name()))?)
    }

    fn track(&mut self, kind: ResourceKind, name: &str) -> Result<Vec<f32>> {
        let file = self.path(kind, name)?;
        let wav = hound::WavReader::open(file.path()).map_err(load_error(file.name()))?;
        let full_scale = 2_f32.powi(i32::from(wav.spec().bits_per_sample) - 1);
        let levels =
            wav.into_samples::<i32>().map(|sample| Ok((sample? as f32 / full_scale).abs()));
        Ok(levels.collect::<hound::Result<_>>().map_err(load_error(file.name()))?)
    }

    /// Gets a file for a library that takes a path. A packed file is written to a temporary folder.
    fn path(&mut self, kind: ResourceKind, name: &str) -> Result<ResourceFile> {
        let file = self.resources.request(kind, name)?;
        self.record_request(kind, name, file.name(), file.origin());
        Ok(file)
    }

    /// Gets a file for a library that takes bytes. Embedded bytes are not copied.
    fn bytes(&mut self, kind: ResourceKind, name: &str) -> Result<Asset> {
        let asset = self.resources.read(kind, name)?;
        self.record_request(kind, name, asset.name(), asset.origin());
        Ok(asset)
    }

    fn record_request(&mut self, kind: ResourceKind, asked: &str, found: &str, origin: &Origin) {
        let [asked, found] = [asked, found].map(|name| name.escape_debug().to_string());
        self.requests.push(Request { kind, asked, found, origin: origin.clone() });
    }
}

/// Puts the asset's name into another library's error.
fn load_error<E: Display>(name: &str) -> impl Fn(E) -> String {
    move |cause| format!("cannot load {name:?}: {cause}")
}
