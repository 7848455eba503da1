//! Where parameters, locals and sub-machines are stored.
//!
//! A *slot* is an enum with a variant for each of the states that share it. The machine's data is
//! its slots in nested pairs, so that a handler can borrow several at once.

use std::collections::BTreeMap;
use std::ops::Range;

use fsm_model::chart::Id;
use fsm_model::layout::{Plan, flag, share};
use fsm_model::syntax::resolved::{self, Body, Inline, SubMachine};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Index;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::derives::Derive;
use super::enums::{Enum, Field, Variant};
use super::{Expansion, generics};

/// The traits that, derived for a machine, are derived for its data and its stored events too.
pub(super) const FORWARDED_DERIVES: [&str; 6] = ["Copy", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];

pub(super) struct Data {
    /// The slots of state data, then one for each sub-machine.
    pub slots: Vec<Enum>,
    /// The arguments of every state that has parameters.
    pub args: Enum,
    /// The slot of each state with data.
    pub of_state: BTreeMap<Id, usize>,
    /// The slot of each state's sub-machine.
    pub of_sub: BTreeMap<Id, usize>,
}

impl Data {
    pub fn new(inline: &Inline, plan: &Plan, is_loadable: bool) -> Self {
        let shares = share(&plan.nodes, |node| usize::from(node.has(flag::DATA)));
        let mut slots: Vec<Vec<Variant>> =
            (0..shares.total).map(|_| vec![Variant::new(vacant(), Vec::new())]).collect();
        let (mut args, mut of_state, mut of_sub) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
        for ((node, body), slot) in plan.nodes.iter().zip(&inline.bodies).zip(shares.starts) {
            if node.has(flag::DATA) {
                of_state.insert(node.id, slot);
                let variant = Variant::new(body.name.clone(), stored(body.fields()));
                slots[slot].push(Variant { name: variant_name(body, node.id), ..variant });
                if is_loadable && !body.locals.is_empty() {
                    let mut partial = Variant::new(body.name.clone(), stored(body.fields()));
                    for Field { ty, .. } in &mut partial.fields[body.params.len()..] {
                        *ty = quote!(__fsm::Option<#ty>);
                    }
                    slots[slot].push(Variant { name: partial_name(node.id), ..partial });
                }
            }
            if !body.params.is_empty() {
                args.push(Variant::new(body.name.clone(), stored(body.params.iter())));
            }
            if let Some(sub) = &body.sub_machine {
                let machine =
                    sub_alias(inline, node.id, sub).map_or_else(|| sub.ty.to_token_stream(), |alias| quote!(#alias));
                // Even with no history here, this machine may run inside one with `history deep`.
                let recall = quote!(__fsm::nested::Recall<#machine>);
                let fields = [quote!(#machine), recall].into_iter().enumerate();
                let fields = fields.map(|(index, ty)| Field { member: index.into(), label: None, ty }).collect();
                of_sub.insert(node.id, slots.len());
                slots.push(vec![Variant::new(body.name.clone(), fields)]);
            }
        }
        let shape = |name, variants: Vec<Variant>| {
            let types = variants.iter().flat_map(|variant| &variant.fields).map(|field| field.ty.clone()).collect();
            Enum { name, generics: generics::used_by(&inline.generics, types), variants }
        };
        let slots =
            slots.into_iter().enumerate().map(|(index, variants)| shape(format_ident!("__FsmSlot{index}"), variants));
        Self { slots: slots.collect(), args: shape(format_ident!("__FsmArgs"), args), of_state, of_sub }
    }

    /// The slots that hold parameters and locals.
    pub fn state_slots(&self) -> Range<usize> {
        0..self.slots.len() - self.of_sub.len()
    }

    /// Each state that runs a sub-machine, and the type of that.
    pub fn sub_types(&self) -> impl Iterator<Item = (Id, &TokenStream)> {
        self.of_sub.iter().map(|(&state, &slot)| (state, &self.slots[slot].variants[0].fields[0].ty))
    }

    /// The fields that lead from the data to a slot, such as `.1.0`.
    pub fn path(&self, slot: usize) -> TokenStream {
        let (mut range, mut path) = (0..self.slots.len(), TokenStream::new());
        while range.len() > 1 {
            let middle = range.start + range.len() / 2;
            let side = Index::from(usize::from(slot >= middle));
            path.extend(quote!(.#side));
            range = if slot < middle { range.start..middle } else { middle..range.end };
        }
        path
    }

    pub fn ty(&self) -> TokenStream {
        pairs(&self.slots.iter().map(Enum::ty).collect::<Vec<_>>())
    }

    /// The data of a machine that has not started.
    pub fn empty(&self, new: impl Fn(&TokenStream) -> TokenStream) -> TokenStream {
        let values = self.slots.iter().map(|Enum { name, variants, .. }| {
            let variant = &variants[0].name;
            match variants[0].fields.first().map(|field| new(&field.ty)) {
                Some(sub) => quote!(#name::#variant(#sub, __fsm::None)),
                None => quote!(#name::#variant()),
            }
        });
        pairs(&values.collect::<Vec<_>>())
    }
}

impl Expansion<'_> {
    pub(super) fn data_items(&self) -> TokenStream {
        let derives = |names| Derive::named(self.header, names).iter().map(Derive::attr).collect::<Vec<_>>();
        // A sub-machine is compared apart from its slot, which needs only what the machine's own derives look into.
        let is_eq = !derives(&["Eq"]).is_empty();
        let (of_data, of_subs) =
            (derives(&FORWARDED_DERIVES), derives(if is_eq { &["Copy", "PartialEq", "Eq"] } else { &["Copy"] }));
        let sub_slots = self.data.state_slots().end..self.data.slots.len();
        let items = self.data.slots.iter().chain([&self.data.args]).enumerate().map(|(index, shape)| {
            let derives = if sub_slots.contains(&index) { &of_subs } else { &of_data };
            let Enum { name, generics, variants } = shape;
            let variants = variants.iter().map(|Variant { name, fields, .. }| {
                let types = fields.iter().map(|field| &field.ty);
                quote!(#name(#(#types),*))
            });
            let (bounds, clone, debug) = (&generics.where_clause, shape.clone_impl(), shape.debug_impl());
            quote! {
                #(#derives)*
                #[allow(dead_code, non_camel_case_types)]
                pub enum #name #generics #bounds { #(#variants),* }
                #clone
                #debug
            }
        });
        let aliases = self.data.of_sub.keys().filter_map(|&state| {
            let sub = self.body(state).sub_machine.as_ref()?;
            let (alias, ty) = (sub_alias(self.inline, state, sub)?, &sub.ty);
            Some(quote!(type #alias = <#ty as __fsm::nested::Checked<{ <#ty as __fsm::nested::Inline>::PROOF }>>::Machine;))
        });
        items.chain(aliases).collect()
    }

    /// The pattern or expression of a state's variant, and the place of its slot.
    pub(super) fn slot_of(&self, state: Id) -> Option<(TokenStream, TokenStream)> {
        let slot = *self.data.of_state.get(&state)?;
        let (name, variant, path) =
            (&self.data.slots[slot].name, variant_name(self.body(state), state), self.data.path(slot));
        Some((quote!(#name::#variant), quote!((*__fsm_data) #path)))
    }

    /// The variant in which a loaded state waits for some of its locals, each of which is an `Option` there.
    pub(super) fn partial_variant(&self, state: Id) -> Option<TokenStream> {
        let (slot, variant) = (&self.data.slots[*self.data.of_state.get(&state)?].name, partial_name(state));
        (self.load_cells.table.is_some() && !self.body(state).locals.is_empty()).then(|| quote!(#slot::#variant))
    }

    /// Borrows the parameters and locals of `innermost` and its ancestors. `otherwise` is never reached.
    pub(super) fn bind_data(&self, innermost: Id, otherwise: &TokenStream) -> TokenStream {
        let lineage: Vec<_> = self.chart.lineage(innermost).collect();
        let bindings = lineage.into_iter().rev().filter_map(|state| {
            let (variant, place) = self.slot_of(state)?;
            let names = self.body(state).fields().map(|field| &field.name);
            Some(quote!(#[allow(unused_variables)] let #variant(#(#names),*) = &mut #place else { #otherwise };))
        });
        bindings.collect()
    }

    /// Borrows a state's sub-machine as `__fsm_sub`, and `__fsm_recall` beside it. `borrow` is `&` or `&mut`.
    pub(super) fn bind_sub(&self, state: Id, borrow: &TokenStream) -> TokenStream {
        let slot = self.data.of_sub[&state];
        let (name, variant, path) = (&self.data.slots[slot].name, &self.body(state).name, self.data.path(slot));
        quote!(let #name::#variant(__fsm_sub, __fsm_recall) = #borrow (*__fsm_data) #path;)
    }

    /// Where errors about a state's sub-machine point.
    pub(super) fn sub_span(&self, state: Id) -> Span {
        let sub = self.body(state).sub_machine.as_ref();
        sub.map_or_else(Span::call_site, |sub| Span::call_site().located_at(sub.ty.span()))
    }

    /// The states that run a sub-machine, and [`Self::bind_sub`] for each with `&` and with `&mut`.
    pub(super) fn bind_subs(&self) -> (Vec<Id>, Vec<TokenStream>, Vec<TokenStream>) {
        let states = self.data.of_sub.keys().copied();
        let bind = |borrow| states.clone().map(|state| self.bind_sub(state, &borrow)).collect();
        (states.clone().collect(), bind(quote!(&)), bind(quote!(&mut)))
    }

    /// An `Option` that borrows a state's sub-machine from `machine` while that state is entered.
    pub(super) fn entered_sub(&self, state: Id, machine: &TokenStream) -> TokenStream {
        let bind = self.bind_sub(state, &quote!(&));
        quote!({ let __fsm_data = &#machine.data; #bind __fsm::live::entered(#machine, #state, __fsm_sub) })
    }

    /// Takes the arguments, sets the locals, runs `then` and stores them all.
    pub(super) fn init_data(&self, state: Id, then: &TokenStream) -> TokenStream {
        let Some((variant, place)) = self.slot_of(state) else { return then.clone() };
        let body = self.body(state);
        let values = value_names(body.fields().count());
        let lend = |field: &resolved::Field, value: &Ident| {
            let name = &field.name;
            quote!(#[allow(unused_variables)] let #name = &mut #value;)
        };
        let (arg_values, local_values) = values.split_at(body.params.len());
        let mut code = TokenStream::new();
        if !body.params.is_empty() {
            let name = &body.name;
            code = quote!(let __fsm::Some(__FsmArgs::#name(#(mut #arg_values),*)) = fsm.__take_args() else { return };);
            code.extend(body.params.iter().zip(arg_values).map(|(field, value)| lend(field, value)));
        }
        for ((field, initial), value) in body.locals.iter().zip(local_values) {
            let (ty, initial) = (&field.ty, self.code(initial));
            code.extend([quote!(let mut #value: #ty = #initial;), lend(field, value)]);
        }
        quote!(#code #then #place = #variant(#(#values),*);)
    }

    /// The body of `Model::drop_data`.
    pub(super) fn drop_data(&self) -> TokenStream {
        let arms = self.data.of_state.iter().map(|(state, &slot)| {
            let (name, vacant, path) = (&self.data.slots[slot].name, vacant(), self.data.path(slot));
            quote!(#state => (*__fsm_data) #path = #name::#vacant(),)
        });
        quote!(match __fsm_state { #(#arms)* _ => {} })
    }
}

/// The alias that stands for a sub-machine once it is known to be one. A constant cannot check a generic type,
/// and an alias would hide that a type differs from another only by a `'static`.
fn sub_alias(inline: &Inline, state: Id, sub: &SubMachine) -> Option<Ident> {
    let span = Span::call_site().located_at(sub.ty.span());
    let is_plain = !generics::is_generic(&inline.generics, &sub.ty) && !generics::names_static(&sub.ty);
    is_plain.then(|| format_ident!("__FsmSub{state}", span = span))
}

/// The variant of a slot that no state is using.
pub(super) fn vacant() -> Ident {
    format_ident!("__")
}

/// A state may have the machine's name, so the root goes by another.
fn variant_name(body: &Body, state: Id) -> Ident {
    if state == fsm_model::chart::ROOT { format_ident!("__Root") } else { body.name.clone() }
}

fn partial_name(state: Id) -> Ident {
    format_ident!("__Partial{state}")
}

/// Variables for the parameters and locals of a state.
pub(super) fn value_names(count: usize) -> Vec<Ident> {
    (0..count).map(|index| format_ident!("__fsm_value_{index}")).collect()
}

fn stored<'f>(fields: impl Iterator<Item = &'f resolved::Field>) -> Vec<Field> {
    let stored = fields.enumerate().map(|(index, field)| Field {
        member: index.into(),
        label: Some(field.name.unraw().to_string()),
        ty: field.ty.to_token_stream(),
    });
    stored.collect()
}

/// A balanced tree of pairs, as a type or a value. Flat tuples have the standard traits only up to twelve.
fn pairs(items: &[TokenStream]) -> TokenStream {
    match items {
        [] => quote!(()),
        [only] => only.clone(),
        _ => {
            let (left, right) = items.split_at(items.len() / 2);
            let (left, right) = (pairs(left), pairs(right));
            quote!((#left, #right))
        }
    }
}
