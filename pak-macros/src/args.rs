//! The arguments of `include_pak!`.

use pak_base::codec::Codec;
use pak_base::name::{Pattern, normalize, suggestion};
use pak_base::write::{Settings, check_align};
use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, LitBool, LitInt, LitStr, Result, Token, bracketed, token};

use crate::compress;

const OPTIONS: &[&str] = &[
    "include", "exclude", "keep", "prefix", "align", "optional", "mtime", "compress", "level",
    "store", "debug", "track",
];

/// The options as written. Literals are kept where a later error must point at them.
pub(crate) struct Args {
    pub path: LitStr,
    pub include: Vec<LitStr>,
    pub exclude: Vec<LitStr>,
    pub keep: Vec<LitStr>,
    /// The folder to put every name in, already normalised.
    pub prefix: String,
    pub optional: Optional,
    pub debug: DebugMode,
    pub mtime: bool,
    pub compression: compress::Options,
    pub track: Track,
    align: Option<usize>,
}

/// Which builds may do without the asset folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Optional {
    Never,
    /// All but a release, and a build of a packaged crate.
    InDebug,
    Always,
}

/// What Cargo is told to watch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Track {
    Folder,
    /// The files that exist now. The user accepts that an added file goes unnoticed.
    Files,
}

/// Where a debug build gets its assets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DebugMode {
    /// From the asset folder, or from the embedded archive if the folder is absent.
    Overlay,
    /// From the asset folder alone. Nothing is embedded.
    Loose,
    /// From the embedded archive alone, as in a release build.
    Embedded,
}

impl Args {
    /// Whether a debug build embeds a different archive from a release build, or none.
    pub fn depends_on_profile(&self) -> bool {
        self.debug == DebugMode::Loose
            || (self.debug == DebugMode::Overlay && self.compression.is_on())
    }

    /// The options that decide the archive's bytes.
    pub fn settings(&self) -> Settings {
        let values = |patterns: &[LitStr]| patterns.iter().map(LitStr::value).collect();
        Settings {
            include: values(&self.include),
            exclude: values(&self.exclude),
            keep: values(&self.keep),
            prefix: self.prefix.clone(),
            align: self.align,
            mtime: self.mtime,
            optional: self.optional != Optional::Never,
            ..self.compression.settings()
        }
    }

    fn parse_option(&mut self, name: &Ident, input: ParseStream<'_>) -> Result<()> {
        match name.to_string().as_str() {
            "include" => self.include = some_patterns(name, input)?,
            "exclude" => self.exclude = patterns(input)?,
            "keep" => self.keep = patterns(input)?,
            "prefix" => self.prefix = folder_name(input)?,
            "align" => self.align = Some(alignment(input)?),
            "optional" => self.optional = optional(input)?,
            "mtime" => self.mtime = flag(input)?,
            "compress" => self.compression.codec = Some(codec(input)?),
            "level" => self.compression.level = Some(level(input)?),
            "store" => self.compression.store = Some((patterns(input)?, name.span())),
            "track" => self.track = track(input)?,
            "debug" => self.debug = debug_mode(input)?,
            other => unreachable!("`{other}` is not in `OPTIONS`"),
        }
        Ok(())
    }

    /// Parses the folder, then any of `include_pak!`'s options and the `extra` ones, whose values
    /// `parse_extra` reads.
    pub fn parse_with(
        input: ParseStream<'_>,
        extra: &[&str],
        parse_extra: &mut dyn FnMut(&Ident, ParseStream<'_>) -> Result<()>,
    ) -> Result<Self> {
        let wanted = "the folder as a string literal, such as \"assets\" or \"$OUT_DIR/web\"";
        let mut args = Self {
            path: expect(input, wanted)?,
            include: Vec::new(),
            exclude: Vec::new(),
            keep: Vec::new(),
            prefix: String::new(),
            optional: Optional::Never,
            debug: DebugMode::Overlay,
            align: None,
            mtime: false,
            compression: compress::Options::default(),
            track: Track::Folder,
        };
        let mut seen = Vec::new();
        while has_another(input)? {
            let name = option_name(input, &[extra, OPTIONS].concat())?;
            if seen.contains(&name) {
                return Err(Error::new(name.span(), format!("`{name}` is given twice; keep one")));
            }
            if input.parse::<Token![=]>().is_err() {
                return Err(Error::new(
                    name.span(),
                    format!("`{name}` needs a value: `{name} = ...`"),
                ));
            }
            if extra.iter().any(|option| name == option) {
                parse_extra(&name, input)?;
            } else {
                args.parse_option(&name, input)?;
            }
            seen.push(name);
        }
        args.compression.check().map(|()| args)
    }
}

impl Parse for Args {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Self::parse_with(input, &[], &mut |_, _| Ok(()))
    }
}

/// Parses a `T`, or says what was `wanted` at the token that is there instead.
pub(crate) fn expect<T: Parse>(input: ParseStream<'_>, wanted: &str) -> Result<T> {
    let mistake = input.error(format!("expected {wanted}"));
    input.parse().map_err(|_| mistake)
}

/// Moves past the comma after an item, and says whether another item follows.
pub(crate) fn has_another(input: ParseStream<'_>) -> Result<bool> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(!input.is_empty())
}

fn option_name(input: ParseStream<'_>, known: &[&str]) -> Result<Ident> {
    let options = || format!("`{}`", known.join("`, `"));
    let name = Ident::parse_any(input)
        .map_err(|error| Error::new(error.span(), format!("expected an option: {}", options())))?;
    let text = name.to_string();
    if known.contains(&text.as_str()) {
        return Ok(name);
    }
    let near = suggestion(&text, known);
    let hint = if near.is_empty() { format!("; the options are {}", options()) } else { near };
    Err(Error::new(name.span(), format!("unknown option `{name}`{hint}")))
}

/// Parses a list of patterns, and checks each.
pub(crate) fn patterns(input: ParseStream<'_>) -> Result<Vec<LitStr>> {
    if !input.peek(token::Bracket) {
        return Err(input.error("expected a list of patterns, such as [\"*.png\"]"));
    }
    let list;
    bracketed!(list in input);
    let mut patterns = Vec::new();
    while !list.is_empty() {
        let pattern: LitStr = expect(&list, "a pattern as a string literal, such as \"*.png\"")?;
        Pattern::new(&pattern.value()).map_err(|error| Error::new(pattern.span(), error))?;
        patterns.push(pattern);
        has_another(&list)?;
    }
    Ok(patterns)
}

/// Parses a list of patterns that must not be empty.
pub(crate) fn some_patterns(option: &Ident, input: ParseStream<'_>) -> Result<Vec<LitStr>> {
    let empty =
        input.error(format!("an empty `{option}` matches nothing; remove it to take every file"));
    Some(patterns(input)?).filter(|patterns| !patterns.is_empty()).ok_or(empty)
}

fn folder_name(input: ParseStream<'_>) -> Result<String> {
    let literal: LitStr = expect(input, "a folder's name as a string literal, such as \"static\"")?;
    Ok(normalize(&literal.value()).map_err(|error| Error::new(literal.span(), error))?.into_owned())
}

fn alignment(input: ParseStream<'_>) -> Result<usize> {
    let literal: LitInt = expect(input, "a power of two from 1 to 4096")?;
    let refuse = |why: &dyn std::fmt::Display| Error::new(literal.span(), why);
    let align =
        literal.base10_parse().map_err(|_| refuse(&"expected a power of two from 1 to 4096"))?;
    check_align(align).map_err(|error| refuse(&error))
}

fn codec(input: ParseStream<'_>) -> Result<(Codec, Span)> {
    let literal: LitStr = expect(input, "\"deflate\" or \"zstd\"")?;
    let codec = literal.value().parse().map_err(|error| Error::new(literal.span(), error))?;
    Ok((codec, literal.span()))
}

fn level(input: ParseStream<'_>) -> Result<(u32, Span)> {
    let literal: LitInt = expect(input, "a whole number, such as 6")?;
    Ok((literal.base10_parse()?, literal.span()))
}

fn optional(input: ParseStream<'_>) -> Result<Optional> {
    if input.peek(LitBool) {
        return Ok(if flag(input)? { Optional::Always } else { Optional::Never });
    }
    one_of(input, &["debug"], "\"debug\", `true` or `false`").map(|_| Optional::InDebug)
}

fn flag(input: ParseStream<'_>) -> Result<bool> {
    Ok(expect::<LitBool>(input, "`true` or `false`")?.value)
}

fn track(input: ParseStream<'_>) -> Result<Track> {
    let word = one_of(input, &["folder", "files"], "\"folder\" or \"files\"")?;
    Ok(if word == "files" { Track::Files } else { Track::Folder })
}

fn debug_mode(input: ParseStream<'_>) -> Result<DebugMode> {
    let wanted = "\"overlay\", \"loose\" or \"embedded\"";
    Ok(match &*one_of(input, &["overlay", "loose", "embedded"], wanted)? {
        "overlay" => DebugMode::Overlay,
        "loose" => DebugMode::Loose,
        _ => DebugMode::Embedded,
    })
}

/// Parses a string literal that is one of `words`, or says what was `wanted`.
fn one_of(input: ParseStream<'_>, words: &[&str], wanted: &str) -> Result<String> {
    let literal: LitStr = expect(input, wanted)?;
    let word = Some(literal.value()).filter(|word| words.contains(&word.as_str()));
    word.ok_or_else(|| Error::new(literal.span(), format!("expected {wanted}")))
}
