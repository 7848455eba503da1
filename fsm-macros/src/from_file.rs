//! `machine Monster from "monster.xml";`: the file is checked, its names become enums, and its text is embedded.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use fsm_model::chart::Chart;
use fsm_model::definition::Word;
use fsm_model::syntax::resolved::Header;
use fsm_model::xml::{Checked, Files, Problem, Role};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::LitStr;

use crate::expand::attrs::{attrs_named, lint_levels, table_doc, with_expect_as_allow};
use crate::expand::derives::{Derive, OWN_TRAITS};
use crate::expand::save::{self, SERDE};

/// The name of the outermost file among the embedded ones.
const OUTERMOST: &str = "machine.xml";

pub fn expand(runtime: &TokenStream, header: &Header, path: &LitStr) -> TokenStream {
    let root = PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let file = File { runtime, header, path, root: &root };
    let expanded = Checked::load(&root.join(path.value()), &Files::under(&root))
        .map_err(|error| error.problems().to_vec())
        .and_then(|checked| file.items(&checked));
    expanded.unwrap_or_else(|problems| {
        let errors = problems.iter().filter(|problem| problem.is_error);
        errors.map(|error| syn::Error::new(path.span(), file.describe(error)).into_compile_error()).collect()
    })
}

struct File<'a> {
    runtime: &'a TokenStream,
    header: &'a Header,
    path: &'a LitStr,
    root: &'a Path,
}

impl File<'_> {
    fn items(&self, checked: &Checked) -> Result<TokenStream, Vec<Problem>> {
        let (flat, mut clashes) = (checked.flatten(), Vec::new());
        let enums = Role::ALL.map(|role| self.name_enum(role, &flat.names(role), &mut clashes));
        if !clashes.is_empty() {
            return Err(clashes);
        }
        let machine = self.machine(&embedded(checked)?, flat.draft.chart());
        let warnings = checked.warnings().iter().map(|warning| self.warning(warning));
        let files = checked.files().iter().map(|file| file.to_string_lossy());
        let lints = lint_levels(&self.header.attrs);
        let cfgs = attrs_named(&self.header.attrs, &["cfg"]);
        let states = flat.states.iter().zip(&flat.draft.states);
        let renames = states.flat_map(|(names, state)| names.former_names.iter().map(|old| (&*old.text, &*state.name)));
        let names = Role::ALL.map(|role| self.enum_name(role));
        let saving = save::file_impls(self.runtime, self.header, &names, &renames.collect::<Vec<_>>());
        Ok(quote! {
            #(#cfgs #enums)*
            #cfgs #machine
            #cfgs #lints
            const _: () = {
                // Makes the compiler rebuild the crate when a file changes.
                #(let _ = ::core::include_bytes!(#files);)*
                #(#warnings)*
                #saving
            };
        })
    }

    fn describe(&self, problem: &Problem) -> String {
        let root = format!("{}{MAIN_SEPARATOR}", self.root.display());
        let text = format!("{}: {}", problem.place, problem.message);
        if self.root.is_absolute() { text.replace(&root, "") } else { text }
    }

    /// Using a deprecated item is the one way for a macro to warn on stable Rust.
    fn warning(&self, warning: &Problem) -> TokenStream {
        let note = self.describe(warning);
        let usage = quote_spanned!(self.path.span()=> machine_file_warning);
        quote!({
            #[deprecated = #note]
            const fn machine_file_warning() {}
            #usage();
        })
    }

    fn enum_name(&self, role: Role) -> Ident {
        format_ident!("{}{}", self.header.name, camel_case(role.noun()))
    }

    fn name_enum(&self, role: Role, words: &[&Word], clashes: &mut Vec<Problem>) -> TokenStream {
        let (runtime, vis, name) = (self.runtime, &self.header.vis, self.enum_name(role));
        let (variants, texts) = (variants(words, clashes), words.iter().map(|word| &word.text).collect::<Vec<_>>());
        let doc = format!("The {}s of [`{}`].", role.noun(), self.header.name);
        let docs = texts.iter().map(|text| format!("`` {} ``", text.replace('`', "'")));
        quote! {
            #runtime::__name_enum! { #[doc = #doc] #vis #name { #(#[doc = #docs] #variants = #texts,)* } }
        }
    }

    fn machine(&self, files: &[(String, String)], chart: Chart<String>) -> TokenStream {
        let (runtime, Header { vis, name, .. }) = (self.runtime, self.header);
        let attrs = &Derive::attrs_without(self.header, &[&OWN_TRAITS, &SERDE]);
        let enums = Role::ALL.map(|role| self.enum_name(role));
        let files = files.iter().map(|(path, text)| quote!((#path, #text)));
        let doc = format!("The machine compiled from `{}`. It dereferences to its `Instance`.", self.path.value());
        let (doc, attrs) = (table_doc(attrs, &doc, chart), with_expect_as_allow(attrs));
        quote! {
            #runtime::__file_machine! {
                #attrs #doc
                #vis #name(#(#enums),*) = #OUTERMOST in [#(#files),*]
            }
        }
    }
}

/// The files as the game will hold them. They are read back here, so that the game cannot fail to.
fn embedded(checked: &Checked) -> Result<Vec<(String, String)>, Vec<Problem>> {
    let (outermost, mut files) = checked.to_files("sub");
    files.push((OUTERMOST.into(), outermost));
    let read_back = Checked::load(Path::new(OUTERMOST), &Files::in_memory(files.clone()));
    read_back.map(|_| files).map_err(|error| error.problems().to_vec())
}

fn variants(words: &[&Word], clashes: &mut Vec<Problem>) -> Vec<Ident> {
    let mut firsts = HashMap::new();
    let variant = |&word: &&Word| {
        let name = camel_case(&word.text);
        // `Self` and names that start with a digit need the underscore.
        let variant = syn::parse_str::<Ident>(&name).or_else(|_| syn::parse_str(&format!("_{name}")));
        let first = firsts.entry(name.clone()).or_insert_with(|| word.text.clone());
        if variant.is_err() {
            clashes.push(Problem::error(&word.place, format!("`{}` makes no Rust name; use letters in it", word.text)));
        } else if *first != word.text {
            let message = format!("`{}` and `{first}` would both be `{name}` in Rust; rename one", word.text);
            clashes.push(Problem::error(&word.place, message));
        }
        variant.ok()
    };
    words.iter().filter_map(variant).collect()
}

/// `EVENT_ATTACK`, `event attack` and `eventAttack` all give `EventAttack`.
fn camel_case(name: &str) -> String {
    let mut camel = String::new();
    for part in name.split(|letter: char| !letter.is_alphanumeric()) {
        let mut letters = part.chars();
        camel.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        let rest = letters.as_str();
        camel += &if part.contains(char::is_lowercase) { rest.into() } else { rest.to_lowercase() };
    }
    camel
}
