//! The user's Rust, with its calls on `fsm` rewritten.

use fsm_model::chart::Target;
use fsm_model::syntax::resolved::{Call, Code, Piece, Request};
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote};

use super::{Expansion, number};

/// The name `fsm`. Wherever it was written, even in another macro, it means the handler's parameter.
fn handle(span: Span) -> Ident {
    Ident::new("fsm", span.resolved_at(Span::call_site()))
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

    fn call(&self, fsm: &Ident, call: &Call) -> TokenStream {
        match call {
            Call::Request(request) => self.ask(fsm, request),
            Call::Move(edge, factor) => {
                let (edge, factor) = (number(*edge), self.code(factor));
                quote!(__fsm::discard(__fsm::Fsm::__move(#factor, #edge, #fsm)))
            }
            Call::Raise(variant, fields) => {
                let fields = self.code(fields);
                quote!(__fsm::Fsm::__raise(__FsmEvent::#variant #fields, #fsm))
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
                quote!(__fsm::Fsm::__ask_with(__FsmArgs::#variant(#(#args),*), #edge, #fsm))
            }
            (Target::Push(_), _) => quote!(#fsm.push(#edge)),
            (Target::Pop, _) => quote!(#fsm.pop(#edge)),
            _ => quote!(#fsm.set_state(#edge)),
        }
    }
}
