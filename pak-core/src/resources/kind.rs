//! Kinds of resource, and how a kind tells files of the same name apart.

use std::fmt;
use std::sync::Arc;

use super::bare::{Equality, Search};
use crate::resolve::{Found, MissContext, Purpose, Stack};
use pak_base::error::{Error, ErrorKind, Result, Searched, quoted};
use pak_base::name;

/// What a file is for. A [`ResourceManager`](super::ResourceManager) knows each kind by its
/// extensions and its conventional folders, and never looks inside a file.
///
/// The lists below will not change, since a new entry could make a name ambiguous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResourceKind {
    /// `tga png jpg jpeg bmp dds ktx ktx2 webp hdr exr`, in `textures` or `images`.
    Texture,
    /// `obj gltf glb fbx dae ply mesh`, in `meshes` or `models`.
    Mesh,
    /// `xml material mtl`, in `materials`.
    Material,
    /// `wav ogg flac mp3 opus`, in `sounds` or `sfx`.
    Sound,
    /// `ogg mp3 flac opus wav mod xm it s3m mid`, in `music`.
    Music,
}

impl ResourceKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Texture, Self::Mesh, Self::Material, Self::Sound, Self::Music];

    fn default_extensions_and_folders(self) -> (&'static str, &'static str) {
        match self {
            Self::Texture => ("tga png jpg jpeg bmp dds ktx ktx2 webp hdr exr", "textures images"),
            Self::Mesh => ("obj gltf glb fbx dae ply mesh", "meshes models"),
            Self::Material => ("xml material mtl", "materials"),
            Self::Sound => ("wav ogg flac mp3 opus", "sounds sfx"),
            Self::Music => ("ogg mp3 flac opus wav mod xm it s3m mid", "music"),
        }
    }
}

/// Its name, such as `"texture"`.
impl AsRef<str> for ResourceKind {
    fn as_ref(&self) -> &str {
        match self {
            Self::Texture => "texture",
            Self::Mesh => "mesh",
            Self::Material => "material",
            Self::Sound => "sound",
            Self::Music => "music",
        }
    }
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_ref())
    }
}

/// How the files of one kind are recognised. The extensions and folders are case-folded.
#[derive(Clone)]
pub(super) struct Convention {
    name: String,
    pub extensions: Vec<String>,
    pub folders: Vec<String>,
}

/// The convention of each kind.
#[derive(Clone)]
pub(super) struct Conventions(Arc<Vec<Convention>>);

/// Which kind's conventional folder a file is in, from the view of the kind that is searched for.
#[derive(PartialEq)]
enum FolderOwner {
    ThisKind,
    Nobody,
    OtherKind,
}

/// How well a file fits the name that was asked for. The best comes first.
enum Rank {
    /// `textures/wall.tga` for `textures/wall.tga`.
    FullName,
    /// `textures/wall.tga` for `wall` or `wall.tga`.
    InOwnFolder,
    /// `art/wall.tga` for `art/wall`.
    FullNameWithoutExtension,
    /// `art/wall.tga` for `wall` or `wall.tga`.
    Elsewhere,
}

pub(super) fn normalize_extension(typed: &str) -> String {
    name::fold_case(typed.trim_start_matches(['*', '.']))
}

pub(super) fn normalize_folder(typed: &str) -> String {
    name::fold_case(&name::segments(typed).collect::<Vec<_>>().join("/"))
}

impl Convention {
    /// `file` without its extension, if that is one of this kind's.
    fn stem<'a>(&self, file: &'a str) -> Option<&'a str> {
        // Each dot is tried, as an extension may have several parts, like `mesh.xml`.
        let is_listed = |&dot: &usize| self.extensions.contains(&name::fold_case(&file[dot + 1..]));
        file.match_indices('.').map(|(dot, _)| dot).find(is_listed).map(|dot| &file[..dot])
    }

    /// How deep in `file` the innermost folder of this kind ends, if it is a file of this kind.
    fn folder_depth(&self, file: &str) -> Option<usize> {
        self.stem(file)?;
        let file = format!("/{}", name::fold_case(file));
        let end_of = |folder: &String| Some(file.rfind(&format!("/{folder}/"))? + folder.len());
        self.folders.iter().filter_map(end_of).max()
    }

    /// The name of `file` relative to each top-level folder of this kind that holds it.
    fn relative_names<'a>(&self, file: &'a str) -> impl Iterator<Item = &'a str> {
        let is_listed = |&end: &usize| self.folders.contains(&name::fold_case(&file[..end]));
        file.match_indices('/').map(|(end, _)| end).filter(is_listed).map(|end| &file[end + 1..])
    }
}

impl Conventions {
    pub fn new() -> Self {
        let words = |text: &str| text.split(' ').map(str::to_owned).collect();
        let defaults = ResourceKind::ALL.iter().map(|kind| {
            let (extensions, folders) = kind.default_extensions_and_folders();
            Convention {
                name: kind.to_string(),
                extensions: words(extensions),
                folders: words(folders),
            }
        });
        Self(Arc::new(defaults.collect()))
    }

    pub fn of(&self, kind: &str) -> Result<&Convention> {
        self.0.iter().find(|known| known.name == kind).ok_or_else(|| {
            let known: Vec<_> = self.0.iter().map(|known| known.name.as_str()).collect();
            let near = name::suggestion(kind, &known);
            let fix = if near.is_empty() { "; make it one with `with_extensions`" } else { &near };
            Error::new(
                ErrorKind::InvalidInput,
                format!("{} is not a kind of resource{fix}", quoted(kind)),
            )
        })
    }

    /// Adds the kind if it is new.
    pub fn of_mut(&mut self, kind: &str) -> &mut Convention {
        let all = Arc::make_mut(&mut self.0);
        let at = all.iter().position(|known| known.name == kind).unwrap_or_else(|| {
            all.push(Convention {
                name: kind.to_owned(),
                extensions: Vec::new(),
                folders: Vec::new(),
            });
            all.len() - 1
        });
        &mut all[at]
    }

    pub fn includes(&self, kind: &Convention, file: &str) -> bool {
        kind.stem(file).is_some() && self.folder_owner(kind, file) != FolderOwner::OtherKind
    }

    pub fn find<'a>(
        &self,
        stack: &'a Stack,
        kind: &str,
        name: &str,
        purpose: Purpose,
    ) -> Result<Found<'a>> {
        let (kind, name) = (self.of(kind)?, &*name::normalize(name)?);
        let folded = name::fold_case(name);
        let mut suffixes: Vec<_> =
            kind.extensions.iter().map(|end| format!("{folded}.{end}")).collect();
        suffixes.push(folded);
        let rank = |file: &str, same| self.rank(kind, name, file, same).map(|rank| rank as u8);
        stack.search(&Search { name, suffixes: &suffixes, rank: &rank }, purpose)?.ok_or_else(
            || {
                let miss_context = Arc::clone(&stack.miss_context);
                Error::missing(name, Arc::new(KindNotFound { kind: kind.clone(), miss_context }))
            },
        )
    }

    fn rank(&self, kind: &Convention, name: &str, file: &str, same: Equality) -> Option<Rank> {
        let extension_len = file.len() - kind.stem(file)?.len();
        let is_named = |tail: &str| {
            let stem = tail.get(..tail.len().saturating_sub(extension_len));
            same(tail, name) || stem.is_some_and(|stem| same(stem, name))
        };
        if same(file, name) {
            return Some(Rank::FullName);
        }
        if is_named(file) {
            return Some(Rank::FullNameWithoutExtension);
        }
        if name.contains('/') {
            return kind.relative_names(file).any(is_named).then_some(Rank::InOwnFolder);
        }
        match is_named(name::base(file)).then(|| self.folder_owner(kind, file))? {
            FolderOwner::ThisKind => Some(Rank::InOwnFolder),
            FolderOwner::Nobody => Some(Rank::Elsewhere),
            FolderOwner::OtherKind => None,
        }
    }

    /// Which kind's folder `file` is in. If it is in those of several, the innermost decides.
    fn folder_owner(&self, kind: &Convention, file: &str) -> FolderOwner {
        match self.0.iter().filter_map(|convention| convention.folder_depth(file)).max() {
            None => FolderOwner::Nobody,
            innermost if innermost == kind.folder_depth(file) => FolderOwner::ThisKind,
            Some(_) => FolderOwner::OtherKind,
        }
    }
}

/// A search by kind that found nothing.
struct KindNotFound {
    kind: Convention,
    miss_context: Arc<MissContext>,
}

impl Searched for KindNotFound {
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, " as a {} file ({})", self.kind.name, self.kind.extensions.join(", "))?;
        self.miss_context.explain_among(name, &|file| self.kind.stem(file).is_some(), out)
    }
}
