use std::sync::LazyLock;

use axum_embed::ServeEmbed;
use bstpak::{EmbeddedPak, include_pak};
use futures_lite::future::block_on;
use handlebars::Handlebars;
use http::{Request, StatusCode, header};
use http_body_util::BodyExt;
use i18n_embed::fluent::FluentLanguageLoader;
use i18n_embed::{LanguageLoader, select};
use rusqlite::Connection;
use rusqlite_migration::Migrations;
use test_support::Tree;
use tower_service::Service;

static SITE: EmbeddedPak = include_pak!("site", debug = "embedded", mtime = true);

pak_compat::rust_embed!(struct Site = SITE);

#[test]
fn handlebars_renders_templates_and_their_overrides() {
    static TEMPLATES: EmbeddedPak = include_pak!("templates", debug = "embedded");
    static THEME: LazyLock<Tree> = LazyLock::new(Tree::empty);
    pak_compat::rust_embed!(struct Templates = TEMPLATES.with_overrides(THEME.path()));

    let mut handlebars = Handlebars::new();
    handlebars.set_dev_mode(true);
    handlebars.register_embed_templates_with_extension::<Templates>(".hbs").unwrap();
    assert_eq!(handlebars.render("page", &"world").unwrap(), "<p>Hello, world!</p>");

    THEME.write("page.hbs", "<h1>{{> hello}}</h1>");
    assert_eq!(handlebars.render("page", &"world").unwrap(), "<h1>Hello, world!</h1>");
    THEME.remove("");
}

#[test]
fn i18n_embed_finds_and_loads_languages() {
    static I18N: EmbeddedPak = include_pak!("i18n", debug = "embedded");
    pak_compat::rust_embed!(struct Translations = I18N);

    let loader = FluentLanguageLoader::new("app", "en".parse().unwrap());
    assert_eq!(loader.available_languages(&Translations).unwrap().len(), 2);
    select(&loader, &Translations, &["fr-CA".parse().unwrap()]).unwrap();
    assert_eq!(loader.get("greeting"), "Bonjour");
}

#[test]
fn axum_embed_serves_files_with_their_validators() {
    /// As `sha256sum` gives it.
    const SHA256_OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    let get = |path| {
        let request = Request::get(path).body(String::new()).unwrap();
        block_on(ServeEmbed::<Site>::new().call(request)).unwrap()
    };
    let page = get("/docs/");
    assert_eq!(page.headers()[header::ETAG], SHA256_OF_ABC);
    assert!(page.headers().contains_key(header::LAST_MODIFIED));
    assert_eq!(block_on(page.into_body().collect()).unwrap().to_bytes(), "abc");
    assert_eq!(get("/docs").headers()[header::LOCATION], "/docs/");
    assert_eq!(get("/../Cargo.toml").status(), StatusCode::NOT_FOUND);
}

#[test]
fn rusqlite_migration_goes_up_and_down() {
    static MIGRATIONS: EmbeddedPak = include_pak!("migrations");

    let migrations = Migrations::from_directory(pak_compat::dir(&MIGRATIONS)).unwrap();
    let mut database = Connection::open_in_memory().unwrap();
    let tables = |database: &Connection| {
        ["people", "pets"].map(|table| database.table_exists(None, table).unwrap())
    };
    migrations.to_latest(&mut database).unwrap();
    assert_eq!(tables(&database), [true, true]);
    migrations.to_version(&mut database, 1).unwrap();
    assert_eq!(tables(&database), [true, false]);
}

#[test]
#[cfg(feature = "peer-features")]
fn what_the_peers_features_add_is_there() {
    use rust_embed::RustEmbed;

    let name = "docs/index.html";
    assert_eq!(Site::get(name).unwrap().metadata.mimetype(), "text/html");
    assert!(Site::compressed(name).is_none());

    let page = pak_compat::dir(&SITE).get_file(name).unwrap();
    let modified = SITE.metadata(name).unwrap().modified().unwrap();
    assert_eq!(page.metadata().unwrap().modified(), modified);
}
