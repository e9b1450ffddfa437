//! The arguments of `test_each!`.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Result, Token};

use crate::args::{Args, DebugMode, expect, patterns, some_patterns};

const USAGE: &str = "a function's name and a folder: `test_each!(parses, \"tests/cases\")`";
const OPTIONS: &[&str] = &["cases", "folders", "ignore", "fails"];

/// One call of `test_each!`.
pub(super) struct Suite {
    /// The attributes that the user wants on each test.
    pub attributes: TokenStream,
    /// False if one of `attributes` stands in for `#[test]`, as `#[tokio::test]` does.
    pub needs_test_attribute: bool,
    pub asyncness: Option<Token![async]>,
    pub function: Ident,
    pub cases: Vec<LitStr>,
    pub folders: Vec<LitStr>,
    pub ignore: Vec<LitStr>,
    pub fails: Vec<LitStr>,
    /// The arguments that `include_pak!` has too.
    pub args: Args,
}

impl Parse for Suite {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (mut attributes, mut has_test_attribute) = (TokenStream::new(), false);
        while let Some(pound) = input.parse::<Option<Token![#]>>()? {
            let attribute: Group = expect(input, "an attribute, such as `#[tokio::test]`")?;
            has_test_attribute |= is_named_test(&attribute);
            attributes.extend(quote!(#pound #attribute));
        }
        let asyncness: Option<Token![async]> = input.parse()?;
        // Runtimes give their attributes many names, so any that mentions a test is trusted.
        // Without one, there would be no test and no error.
        let has_runtime = attributes.to_string().contains("test");
        if let (Some(keyword), false) = (&asyncness, has_runtime) {
            let message = "an async test needs a runtime; put its attribute, such as \
                           `#[tokio::test]`, before `async`";
            return Err(Error::new(keyword.span, message));
        }
        let function = expect(input, USAGE)?;
        expect::<Token![,]>(input, USAGE)?;

        let [mut cases, mut folders, mut ignore, mut fails] = Default::default();
        let mut args = Args::parse_with(input, OPTIONS, &mut |option, input| {
            match option.to_string().as_str() {
                "cases" => cases = some_patterns(option, input)?,
                "folders" => folders = some_patterns(option, input)?,
                "ignore" => ignore = patterns(input)?,
                _ => fails = patterns(input)?,
            }
            if cases.is_empty() || folders.is_empty() {
                return Ok(());
            }
            let message = "the function takes either a file or a folder; keep `cases` or `folders`";
            Err(Error::new(option.span(), message))
        })?;
        // The list of tests is fixed when they are compiled, so their files must be fixed too.
        args.debug = DebugMode::Embedded;

        Ok(Self {
            attributes,
            needs_test_attribute: !has_test_attribute && asyncness.is_none(),
            asyncness,
            function,
            cases,
            folders,
            ignore,
            fails,
            args,
        })
    }
}

/// Whether the attribute's path ends in `test`, as in `[test_log::test]` or `[a::test(b)]`.
fn is_named_test(attribute: &Group) -> bool {
    let mut last_segment = String::new();
    for token in attribute.stream() {
        match token {
            TokenTree::Ident(segment) => last_segment = segment.to_string(),
            TokenTree::Punct(punct) if punct.as_char() == ':' => {}
            _ => break,
        }
    }
    last_segment == "test"
}
