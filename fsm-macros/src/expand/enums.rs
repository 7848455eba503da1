//! `Clone` and `Debug` for an enum whenever its fields have them, which `#[derive]` cannot express.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Generics, Member};

use super::generics;

/// The shape of an enum.
pub(super) struct Enum {
    pub name: Ident,
    pub generics: Generics,
    pub variants: Vec<Variant>,
}

pub(super) struct Variant {
    pub name: Ident,
    /// The name that `Debug` gives it.
    pub label: String,
    pub fields: Vec<Field>,
}

pub(super) struct Field {
    pub member: Member,
    /// The name that `Debug` gives it.
    pub label: Option<String>,
    pub ty: TokenStream,
}

impl From<&syn::Variant> for Variant {
    fn from(variant: &syn::Variant) -> Self {
        let fields = variant.fields.iter().zip(variant.fields.members()).map(|(field, member)| Field {
            member,
            label: field.ident.as_ref().map(|name| name.unraw().to_string()),
            ty: field.ty.to_token_stream(),
        });
        Self::new(variant.ident.clone(), fields.collect())
    }
}

impl Variant {
    pub fn new(name: Ident, fields: Vec<Field>) -> Self {
        Self { label: name.unraw().to_string(), name, fields }
    }

    pub fn bindings(&self) -> Vec<Ident> {
        (0..self.fields.len()).map(|index| format_ident!("__fsm_{index}")).collect()
    }

    /// The variant with `values` for its fields, as a pattern or an expression.
    pub fn with(&self, values: impl Iterator<Item = TokenStream>) -> TokenStream {
        let (name, members) = (&self.name, self.fields.iter().map(|field| &field.member));
        quote!(Self::#name { #(#members: #values),* })
    }

    fn pattern(&self) -> TokenStream {
        self.with(self.bindings().into_iter().map(|binding| quote!(ref #binding)))
    }
}

impl Enum {
    /// The type, with its arguments.
    pub fn ty(&self) -> TokenStream {
        let (name, arguments) = (&self.name, self.generics.split_for_impl().1);
        quote!(#name #arguments)
    }

    pub fn clone_impl(&self) -> TokenStream {
        let arms = self.variants.iter().map(|variant| {
            let clones = variant.bindings().into_iter().map(|binding| quote!(::core::clone::Clone::clone(#binding)));
            let (pattern, value) = (variant.pattern(), variant.with(clones));
            quote!(#pattern => #value,)
        });
        self.implement(
            &quote!(::core::clone::Clone),
            &quote!(#[inline] fn clone(&self) -> Self { match *self { #(#arms)* } }),
        )
    }

    pub fn debug_impl(&self) -> TokenStream {
        let arms = self.variants.iter().map(|variant| {
            let (pattern, name) = (variant.pattern(), &variant.label);
            let is_struct = variant.fields.iter().any(|field| field.label.is_some());
            let (start, builder) = if is_struct {
                (quote!(debug_struct), quote!(::core::fmt::DebugStruct))
            } else {
                (quote!(debug_tuple), quote!(::core::fmt::DebugTuple))
            };
            let fields = variant.fields.iter().zip(variant.bindings()).map(|(field, binding)| {
                let label = field.label.iter();
                quote!(#builder::field(__fsm_fields, #(#label,)* #binding);)
            });
            quote!(#pattern => { let __fsm_fields = &mut __fsm_formatter.#start(#name); #(#fields)* #builder::finish(__fsm_fields) })
        });
        self.implement(&quote!(::core::fmt::Debug), &fmt_method(&quote!(match *self { #(#arms)* })))
    }

    fn implement(&self, name: &TokenStream, items: &TokenStream) -> TokenStream {
        let types = self.variants.iter().flat_map(|variant| &variant.fields).map(|field| &field.ty);
        let types = types.filter(|ty| !generics::is_recursive(ty, &self.name));
        implement_if(name, &self.ty(), &self.generics, types, items)
    }
}

/// `Debug::fmt` or `Display::fmt`, with `__fsm_formatter`.
pub(super) fn fmt_method(body: &TokenStream) -> TokenStream {
    quote!(fn fmt(&self, __fsm_formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #body })
}

/// Implements a trait if all of `types` do. The binder keeps a bound that fails from being an error.
pub(super) fn implement_if<'t>(
    name: &TokenStream,
    ty: &TokenStream,
    generics: &Generics,
    types: impl Iterator<Item = &'t TokenStream>,
    items: &TokenStream,
) -> TokenStream {
    let (params, predicates) = (generics.split_for_impl().0, generics::predicates(generics));
    let bounded = generics::bounded_types(generics, types);
    quote! {
        #[automatically_derived]
        #[allow(deprecated)]
        impl #params #name for #ty where #predicates #(#bounded: #name,)* { #items }
    }
}
