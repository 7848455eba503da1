//! What a save goes by that the chart lacks: old names, computed periods, and hashes that tell lines apart.

use fsm_model::chart::Time;
use fsm_model::syntax::resolved::{Call, Code, Handler, Item, Piece};
use proc_macro2::TokenStream;
use quote::quote;

use super::derives::Derive;
use super::save::SERDE;
use super::{Expansion, usage};

impl Expansion<'_> {
    /// `Compiled::LABELS`, for a machine that is saved or loaded.
    pub(super) fn labels_item(&self) -> Option<TokenStream> {
        Derive::named(self.header, &SERDE).first()?;
        let (mut periods, mut period_hashes, mut action_hashes, mut former_names) = (vec![], vec![], vec![], vec![]);
        for (node, body) in self.plan.nodes.iter().zip(&self.inline.bodies) {
            let first = node.timers.start + u32::from(body.latency.is_some()) + u32::from(body.fuzzy_period.is_some());
            for (timer, time) in (first..).zip(&body.periods) {
                if let Time::Computed(text) = time {
                    periods.push(quote!((#timer, #text)));
                }
            }
            let blocks = body.items.iter().filter_map(|item| match item {
                Item::Handler(Handler::Every(_), block) => Some(hash(block)),
                _ => None,
            });
            period_hashes.extend((first..).zip(blocks).map(|(timer, hash)| quote!((#timer, #hash))));
            for line in usage::lines(body) {
                let Some(hash) = line.action.as_ref().map(hash) else { continue };
                let routes = usage::requests(line).into_iter().map(|request| request.edge as u32);
                action_hashes.extend(routes.map(|route| quote!((#route, #hash))));
            }
            let state = node.id;
            former_names.extend(body.former_names.iter().map(|name| quote!((#state, #name))));
        }
        Some(quote! {
            const LABELS: __fsm::live::Labels<'static> = __fsm::live::Labels {
                periods: &[#(#periods),*],
                period_hashes: &[#(#period_hashes),*],
                action_hashes: &[#(#action_hashes),*],
                former_names: &[#(#former_names),*],
            };
        })
    }
}

/// FNV-1a of a block's text, folded. Saves hold it, so it must not change.
fn hash(block: &Code) -> u16 {
    let mut text = String::new();
    spell(block, &mut text);
    // How the compiler spaces tokens and prints commas is not fixed.
    let bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace() && !b"(){}[],".contains(byte));
    let hash = bytes.fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    (hash >> 16) as u16 ^ hash as u16
}

/// States are left out, since they may be renamed.
fn spell(code: &Code, text: &mut String) {
    for piece in &code.0 {
        match piece {
            Piece::Token(token) => text.push_str(&token.to_string()),
            Piece::Group(_, _, inner) => spell(inner, text),
            Piece::Call(_, Call::Raise(variant, fields)) => {
                text.push_str(&variant.to_string());
                spell(fields, text);
            }
            Piece::Handle(..) | Piece::Call(..) => text.push_str("fsm"),
        }
    }
}
