//! Bevy's `MapEntities` for a machine, its data and its events. Without the `bevy` feature, nothing is generated.

use fsm_model::syntax::resolved::Events;
use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::{Attribute, GenericArgument, Generics, PathArguments, Type};

use super::attrs::{attrs_named, may_derive};
use super::derives::Derive;
use super::enums::{Enum, Variant};
use super::{Expansion, generics};

const HAS_BEVY: bool = cfg!(feature = "bevy");

/// A derive of this is harmless, since the machine has it anyway.
pub(super) const MAPPING: &[&str] = if HAS_BEVY { &["MapEntities"] } else { &[] };

impl Expansion<'_> {
    /// The attributes that have Bevy's derives call `MapEntities`, unless the user has chosen a function.
    pub(super) fn mapping_attrs(&self) -> Vec<Attribute> {
        let chosen = || attrs_named(&self.header.attrs, &["component", "cfg_attr"]);
        if !HAS_BEVY || generics::has_name(chosen(), &format_ident!("map_entities")) {
            return Vec::new();
        }
        let derives = Derive::named(self.header, &["Component", "Resource"]);
        derives.iter().map(|derive| derive.conditional(&quote!(component(map_entities)))).collect()
    }

    /// Bevy's derive gives `map_entities` a type parameter `M`, so the struct must have none of that name.
    pub(super) fn without_param_m(&self, item: TokenStream) -> TokenStream {
        let is_taken = generics::is_generic(&self.generics, &quote!(M)) && !self.mapping_attrs().is_empty();
        if is_taken { rename_m(item) } else { item }
    }

    /// Every machine gets these, component or not, since it may be the sub-machine of one.
    pub(super) fn mapping_impls(&self) -> TokenStream {
        if !HAS_BEVY {
            return TokenStream::new();
        }
        let events = match &self.inline.events {
            Events::Declared { attrs, variants } if !may_derive(attrs, "MapEntities") => {
                let variants = variants.iter().map(Variant::from).collect();
                Some(Enum { name: self.event_enum_name(), generics: self.event_generics(), variants })
            }
            _ => None,
        };
        let enums = self.data.slots.iter().chain([&self.data.args]).chain(&events).map(enum_impl);
        let slots = (0..self.data.slots.len()).map(|slot| self.data.path(slot));
        let body = quote! {
            #(__fsm::entities::MapEntities::map_entities(&mut self.data #slots, __fsm_mapper);)*
            __fsm::entities::map_waiting(self, __fsm_mapper);
        };
        let machine = mapping_impl(&self.machine, &self.generics, &body);
        let shared = if let Events::Shared(ty) = &self.inline.events { Some(ty) } else { None };
        let map_event = map_value(shared);
        let method = quote! {
            fn map_event(__fsm_value: &mut Self::Event, __fsm_mapper: &mut dyn __fsm::entities::EntityMapper) { #map_event }
        };
        let map_event = implement(&quote!(MapEvent), &self.machine, &self.generics, &method);
        quote! {
            const _: () = {
                #[allow(unused_imports)]
                use __fsm::entities::Otherwise as _;
                #(#enums)*
                #machine
                #map_event
            };
        }
    }
}

fn rename_m(tokens: TokenStream) -> TokenStream {
    let mut colons = 0;
    let rename = |token: TokenTree| {
        let is_in_path = colons == 2;
        colons = if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') { colons + 1 } else { 0 };
        match token {
            TokenTree::Ident(name) if name == "M" && !is_in_path => Ident::new("__FsmM", name.span()).into(),
            TokenTree::Group(group) => Group::new(group.delimiter(), rename_m(group.stream())).into(),
            other => other,
        }
    };
    tokens.into_iter().map(rename).collect()
}

fn enum_impl(shape: &Enum) -> TokenStream {
    let arms = shape.variants.iter().map(|variant| {
        let bindings = variant.bindings();
        let pattern = variant.with(bindings.iter().map(|binding| quote!(ref mut #binding)));
        let maps = variant.fields.iter().map(|field| map_value(syn::parse2(field.ty.clone()).ok().as_ref()));
        quote!(#pattern => { #({ let __fsm_value = #bindings; #maps })* })
    });
    mapping_impl(&shape.ty(), &shape.generics, &quote!(match *self { #(#arms)* }))
}

fn mapping_impl(ty: &TokenStream, generics: &Generics, body: &TokenStream) -> TokenStream {
    let method = quote! {
        fn map_entities<__FsmMapper: __fsm::entities::EntityMapper>(&mut self, __fsm_mapper: &mut __FsmMapper) { #body }
    };
    implement(&quote!(MapEntities), ty, generics, &method)
}

fn implement(name: &TokenStream, ty: &TokenStream, generics: &Generics, method: &TokenStream) -> TokenStream {
    let (params, predicates) = (generics.split_for_impl().0, generics::predicates(generics));
    quote! {
        #[automatically_derived]
        #[allow(deprecated, unreachable_code)]
        impl #params __fsm::entities::#name for #ty where #predicates Self: 'static { #method }
    }
}

/// Maps `__fsm_value` as a whole or, if its type cannot do that, part by part.
fn map_value(ty: Option<&Type>) -> TokenStream {
    let parts = ty.map(parts_of).unwrap_or_default().into_iter().enumerate().map(|(index, part)| {
        let map = map_value(Some(part));
        quote!(__fsm::entities::Inside::<_, #index>(__fsm_value).__fsm_each(__fsm_mapper, |__fsm_value, __fsm_mapper| { #map });)
    });
    let parts: Vec<_> = parts.collect();
    let whole = quote!(__fsm::entities::Whole(__fsm_value).__fsm_map(__fsm_mapper));
    if parts.is_empty() { quote!(#whole;) } else { quote!(if !#whole { #(#parts)* }) }
}

/// The types that are written between a type's brackets. A slice counts as its items.
fn parts_of(ty: &Type) -> Vec<&Type> {
    let parts = match ty {
        Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => return parts_of(elem),
        Type::Array(array) => vec![&*array.elem],
        Type::Tuple(tuple) => tuple.elems.iter().collect(),
        Type::Path(path) => match path.path.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(brackets)) => {
                let types = brackets.args.iter();
                types.filter_map(|arg| if let GenericArgument::Type(ty) = arg { Some(ty) } else { None }).collect()
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    parts.into_iter().map(|part| if let Type::Slice(slice) = part { &*slice.elem } else { part }).collect()
}
