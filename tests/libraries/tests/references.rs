//! Maps and models that refer to other files, loaded from loose files, a pack and a zip alike.

use std::fs;
use std::io::{BufReader, Read};
use std::path::Path;

use bstpak::{AssetReader, Mount, Packer, Resolver, ResourceManager, join_name};
use gltf::{Gltf, buffer, image};
use percent_encoding::percent_decode_str;
use test_support::{Tree, ZipEntry, zip};
use tiled::{Loader, Map};

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/game");
const TILES: &[u8] = include_bytes!("../game/tiles/a.png");
const SHIP: &str = "models/ship/ship.gltf";

/// Calls `check` with the game in each of its forms, below a mod of `files`.
fn in_every_form(files: &[(&str, &str)], check: impl Fn(Resolver)) {
    let loose = Resolver::builder().mount(Mount::path(GAME)).build().unwrap();
    let entry = |name: &String| ZipEntry::deflated(name, &*loose.read(name).unwrap());
    let entries: Vec<_> = loose.files().unwrap().iter().map(entry).collect();
    let archives = Tree::empty();
    let pack = archives.write("game.pak", Packer::new(GAME).into_vec().unwrap());
    let zipped = archives.write("game.zip", zip(&entries));

    for game in [Path::new(GAME), &pack, &zipped] {
        println!("from {}", game.display());
        let overrides = Mount::files(files.iter().copied());
        check(Resolver::builder().mount(Mount::path(game)).mount(overrides).build().unwrap());
    }
}

/// `tiled` joins paths itself, and asks for `maps/../tilesets/ground.tsx`.
fn open(assets: &Resolver, path: &Path) -> bstpak::Result<AssetReader> {
    assets.open(&join_name("", &path.to_string_lossy())?)
}

fn load_town(assets: &Resolver) -> tiled::Result<Map> {
    let reader = |path: &Path| open(assets, path).map(BufReader::new);
    Loader::with_reader(reader).load_tmx_map("maps/town.tmx")
}

fn tile_image(town: &Map) -> &Path {
    &town.tilesets()[0].image.as_ref().unwrap().source
}

#[test]
fn tiled_follows_a_map_to_its_tileset_template_and_image() {
    in_every_form(&[], |assets| {
        let town = load_town(&assets).unwrap();
        let ground = town.get_layer(0).unwrap().as_tile_layer().unwrap();
        assert_eq!([0, 1].map(|x| ground.get_tile(x, 0).unwrap().id()), [1, 0]);
        let things = town.get_layer(1).unwrap().as_object_layer().unwrap();
        assert_eq!(things.get_object(0).unwrap().name, "well");

        let mut image = Vec::new();
        open(&assets, tile_image(&town)).unwrap().read_to_end(&mut image).unwrap();
        assert_eq!(image, TILES);
    });
}

#[test]
fn a_reference_leads_into_a_mod() {
    let tileset = fs::read_to_string(Path::new(GAME).join("tilesets/ground.tsx")).unwrap();
    let snowy = tileset.replace("a.png", "snow.png");
    in_every_form(&[("tilesets/ground.tsx", &snowy), ("tiles/snow.png", "snow")], |assets| {
        let image = open(&assets, tile_image(&load_town(&assets).unwrap())).unwrap();
        assert_eq!(std::io::read_to_string(image).unwrap(), "snow");
    });
}

#[test]
fn tiled_opens_real_paths_by_itself() {
    in_every_form(&[], |assets| {
        let resources = ResourceManager::new(assets);
        let maps = resources.request_dir_with("maps", ["templates", "tiles", "tilesets"]).unwrap();
        let town = Loader::new().load_tmx_map(maps.path().join("town.tmx")).unwrap();
        assert_eq!(fs::read(tile_image(&town)).unwrap(), TILES);
    });
}

#[test]
fn gltf_follows_a_model_to_its_buffer_and_image() {
    in_every_form(&[], |assets| {
        let follow = |uri: &str| {
            let reference = percent_decode_str(uri).decode_utf8().unwrap();
            assets.read(&join_name(SHIP, &reference).unwrap()).unwrap()
        };
        let ship = Gltf::from_slice(&assets.read(SHIP).unwrap()).unwrap();
        let load = |buffer: gltf::Buffer| match buffer.source() {
            buffer::Source::Uri(uri) => follow(uri),
            buffer::Source::Bin => panic!("the buffer is external"),
        };
        let buffers: Vec<_> = ship.buffers().map(load).collect();
        let hull = ship.meshes().next().unwrap().primitives().next().unwrap();
        let corners = hull.reader(|buffer| Some(&buffers[buffer.index()])).read_positions();
        assert_eq!(Vec::from_iter(corners.unwrap()), [[0., 0., 0.], [1., 0., 0.], [0., 2., 0.]]);

        let image::Source::Uri { uri, .. } = ship.images().next().unwrap().source() else {
            panic!("the image is external");
        };
        assert_eq!(&*follow(uri), TILES);
    });
}
