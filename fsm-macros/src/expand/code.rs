//! The user's Rust, with its calls on `fsm` rewritten.

use fsm_model::chart::Target;
use fsm_model::syntax::resolved::{Call, Code, Piece, Request};
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;

use super::{Expansion, number};

/// The name `fsm`. Wherever it was written, even in another macro, it means the handler's parameter.
fn handle(span: Span) -> Ident {
    Ident::new("fsm", span.resolved_at(Span::call_site()))
}

/// The path of a variant, placed so that an error in its arguments points at `span` and not at the whole macro.
fn variant_of(owner: &str, variant: &Ident, span: Span) -> TokenStream {
    let (owner, mut variant) = (Ident::new(owner, span), variant.clone());
    variant.set_span(span);
    quote_spanned!(span=> #owner::#variant)
}

impl Expansion<'_> {
    pub(super) fn code(&self, code: &Code) -> TokenStream {
        let mut output = TokenStream::new();
        for piece in &code.0 {
            match piece {
                Piece::Token(token) => token.to_tokens(&mut output),
                Piece::Group(delimiter, span, inner) => {
                    let mut group = Group::new(*delimiter, self.code(inner));
                    group.set_span(*span);
                    group.to_tokens(&mut output);
                }
                Piece::Handle(span, _) => handle(*span).to_tokens(&mut output),
                Piece::Call(span, call) => output.extend(self.call(&handle(*span), call)),
            }
        }
        output
    }

    /// An expression that must be of type `ty`, so that a mismatch is told of it, and not of the runtime's function.
    pub(super) fn typed(&self, ty: &str, code: &Code) -> TokenStream {
        let value = self.code(code);
        let span = Span::call_site().located_at(value.span());
        let ty = Ident::new(ty, span);
        quote_spanned!(span=> { let __fsm_value: __fsm::#ty = #value; __fsm_value })
    }

    fn call(&self, fsm: &Ident, call: &Call) -> TokenStream {
        match call {
            Call::Request(request) => self.ask(fsm, request),
            Call::Move(edge, factor) => {
                let (edge, factor) = (number(*edge), self.typed("f32", factor));
                quote!(__fsm::discard(__fsm::Fsm::__move(#factor, #edge, #fsm)))
            }
            Call::Raise(variant, fields) => {
                let (fields, span) = (self.code(fields), Span::call_site().located_at(variant.span()));
                let generics = self.event_generics();
                let arguments = generics.split_for_impl().1;
                let variant = variant_of("__FsmEvent", variant, variant.span());
                // With the type stated, a variant that lacks its fields is reported here and not on the whole macro.
                let event =
                    quote_spanned!(span=> { let __fsm_value: __FsmEvent #arguments = #variant #fields; __fsm_value });
                quote!(__fsm::Fsm::__raise(#event, #fsm))
            }
            Call::IsIn(state) => quote!(#fsm.is_in(#state)),
            Call::Faulty => quote!(::core::unreachable!()),
        }
    }

    /// Asks for a transition, with its arguments.
    pub(super) fn ask(&self, fsm: &Ident, request: &Request) -> TokenStream {
        let edge = number(request.edge);
        let target = self.chart.edges[request.edge].target;
        match (target, target.state()) {
            (_, Some(state)) if !request.args.is_empty() => {
                let (variant, args) = (&self.body(state).name, request.args.iter().map(|arg| self.code(arg)));
                let variant = variant_of("__FsmArgs", variant, request.span);
                quote!(__fsm::Fsm::__ask_with(#variant(#(#args),*), #edge, #fsm))
            }
            (Target::Push(_), _) => quote!(#fsm.push(#edge)),
            (Target::Pop, _) => quote!(#fsm.pop(#edge)),
            _ => quote!(#fsm.set_state(#edge)),
        }
    }
}
