//! `Serialize` and `Deserialize`: only the values of the user's own types. The runtime does the rest.

use fsm_model::chart::Id;
use fsm_model::syntax::resolved::{self, Events};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::attrs::may_derive;
use super::data::value_names;
use super::derives::Derive;
use super::{Expansion, generics};

/// The derives that this file stands in for.
pub(crate) const SERDE: [&str; 2] = ["Serialize", "Deserialize"];

impl Derive {
    fn is_load(&self) -> bool {
        self.name == SERDE[1]
    }

    /// `items` under the derive's condition, or the error that the feature is off. The user's import counts as used.
    fn expand(&self, items: impl FnOnce() -> TokenStream) -> TokenStream {
        let (path, cfg) = (&self.path, self.cfg());
        let items = if cfg!(feature = "serde") {
            items()
        } else {
            let message = "saving and loading need the `serde` feature of fsm-runtime; turn it on in Cargo.toml";
            syn::Error::new_spanned(path, message).to_compile_error()
        };
        quote! {
            #cfg const _: () = { #[allow(unused_imports)] use #path as _; };
            #cfg const _: () = { #items };
        }
    }

    /// The trait's `impl`, with `body` for its one method.
    fn implement(
        &self,
        generics: &syn::Generics,
        ty: &TokenStream,
        bounds: &TokenStream,
        body: &TokenStream,
    ) -> TokenStream {
        let predicates = generics::predicates(generics);
        let (lifetime, name, method) = if self.is_load() {
            let method = quote! {
                deserialize<__FsmFormat: __fsm::save::Deserializer<'__fsm_de>>(__fsm_format: __FsmFormat)
                    -> __fsm::Result<Self, __FsmFormat::Error>
            };
            (quote!('__fsm_de,), quote!(Deserialize<'__fsm_de>), method)
        } else {
            let method = quote! {
                serialize<__FsmFormat: __fsm::save::Serializer>(&self, __fsm_format: __FsmFormat)
                    -> __fsm::Result<__FsmFormat::Ok, __FsmFormat::Error>
            };
            (TokenStream::new(), quote!(Serialize), method)
        };
        let params = generics::declare(generics, &lifetime, &TokenStream::new());
        quote! {
            #[automatically_derived]
            impl #params __fsm::save::#name for #ty where #predicates #bounds { fn #method { #body } }
        }
    }

    /// The trait for a generated enum that has `name` and `FromStr`. `renames` has each old name with the current one.
    fn implement_by_name(&self, name: &Ident, renames: &[(&str, &str)]) -> TokenStream {
        let renames = renames.iter().map(|(old, new)| quote!((#old, #new)));
        let body = self.pick(
            quote!(__fsm::save::Serializer::serialize_str(__fsm_format, (*self).name())),
            quote!(__fsm::save::deserialize_name(__fsm_format, &[#(#renames),*])),
        );
        self.implement(&Default::default(), &name.to_token_stream(), &TokenStream::new(), &body)
    }

    /// One of two things, for saving or for loading.
    fn pick<T>(&self, save: T, load: T) -> T {
        if self.is_load() { load } else { save }
    }

    /// What a value's type must implement.
    fn bound(&self) -> TokenStream {
        self.pick(quote!(__fsm::save::Serialize), quote!(__fsm::save::DeserializeOwned))
    }
}

/// The traits for a machine from a file, and for its enums, of which that of the states comes first.
#[cfg(feature = "xml")]
pub(crate) fn file_impls(
    runtime: &TokenStream,
    header: &resolved::Header,
    enums: &[Ident],
    renames: &[(&str, &str)],
) -> TokenStream {
    let expand = |derive: &Derive| {
        derive.expand(|| {
            let body = derive.pick(
                quote!(__fsm::save::Serialize::serialize(&self.0, __fsm_format)),
                quote! {
                    let __fsm_saved = __fsm::save::Deserialize::deserialize(__fsm_format)?;
                    Self::compiled().restore(&__fsm_saved).map(Self).map_err(__fsm::save::serde::de::Error::custom)
                },
            );
            let machine =
                derive.implement(&Default::default(), &header.name.to_token_stream(), &TokenStream::new(), &body);
            let enums = enums
                .iter()
                .enumerate()
                .map(|(index, name)| derive.implement_by_name(name, if index == 0 { renames } else { &[] }));
            quote!(use #runtime::__private as __fsm; #machine #(#enums)*)
        })
    };
    Derive::named(header, &SERDE).iter().map(expand).collect()
}

/// The variant of a slot or of the arguments, with what it holds.
struct Holder<'a> {
    state: Id,
    variant: TokenStream,
    /// The parameters, then the locals.
    fields: Vec<&'a resolved::Field>,
    params: usize,
    /// The slot; `None` for arguments.
    place: Option<TokenStream>,
    /// The variant for when some locals have yet to be computed.
    partial: Option<TokenStream>,
}

impl Holder<'_> {
    /// Those that a save holds.
    fn saved(&self) -> impl Iterator<Item = (usize, &resolved::Field)> {
        self.fields.iter().copied().enumerate().filter(|(_, field)| !field.saving.is_skipped)
    }

    /// A type that cannot be saved is reported at the first of the state's fields.
    fn span(&self) -> Span {
        Span::call_site().located_at(self.fields[0].ty.span())
    }

    /// Its arm in `Save::write`.
    fn write_arm(&self) -> TokenStream {
        let (Self { state, variant, .. }, values) = (self, value_names(self.fields.len()));
        let names: Vec<_> = self.saved().map(|(_, field)| field.name.unraw().to_string()).collect();
        // The values from `first_optional` on are held as `Option`s.
        let write = |variant: &TokenStream, first_optional: usize| {
            let nested = nest(self.saved().map(|(index, _)| {
                let value = &values[index];
                if index < first_optional { quote!(__fsm::Some(#value)) } else { quote!(#value.as_ref()) }
            }));
            let write = quote_spanned!(self.span()=> __fsm::save::write_fields(&[#(#names),*], #nested, __fsm_map));
            (quote!(#variant(#(#values),*)), write)
        };
        let (whole, write_whole) = write(variant, values.len());
        let Some(place) = &self.place else {
            return quote! {
                ([], __fsm::save::Part::Args(#state, __fsm::Some(__fsm_place))) => {
                    if let __fsm::Some(#whole) = &__fsm::Memory::parked(&self.cells)[__fsm_place] { return #write_whole; }
                }
            };
        };
        let partial = self.partial.as_ref().map(|partial| write(partial, self.params));
        let partial = partial.map(|(pattern, write)| quote!(#pattern => return #write,));
        quote! {
            ([], __fsm::save::Part::Data(#state)) => match &#place { #whole => return #write_whole, #partial _ => {} },
        }
    }

    /// Its arm in `Load::read`.
    fn read_arm(&self) -> TokenStream {
        let (Self { state, variant, .. }, values) = (self, value_names(self.fields.len()));
        let names = self.saved().map(|(_, field)| {
            let (name, aliases) = (field.name.unraw().to_string(), &field.saving.aliases);
            quote!(&[#name, #(#aliases),*])
        });
        let nested = nest(self.saved().map(|(index, _)| values[index].to_token_stream()));
        let mut read =
            quote_spanned!(self.span()=> let #nested = __fsm::save::read_fields(&[#(#names),*], __fsm_map)?;);
        let fields = self.fields.iter().zip(&values).enumerate();
        read.extend(fields.map(|(index, (field, value))| fall_back(field, value, index < self.params)));
        let whole = quote!(#variant(#(#values),*));
        let Some(place) = &self.place else {
            return quote! {
                ([], __fsm::save::Part::Args(#state, __fsm_place)) => {
                    #read
                    if let __fsm::Some(__fsm_place) = __fsm_place {
                        __fsm::Memory::parked_mut(&mut self.cells)[__fsm_place] = __fsm::Some(#whole);
                    }
                }
            };
        };
        let locals = &values[self.params..];
        let value = self.partial.as_ref().map_or(whole.clone(), |partial| {
            quote! {
                match (#(#locals,)*) {
                    (#(__fsm::Some(#locals),)*) => #whole,
                    (#(#locals,)*) => {
                        __fsm::save::leave_locals::<Self>(&mut self.cells);
                        #partial(#(#values),*)
                    }
                }
            }
        });
        quote!(([], __fsm::save::Part::Data(#state)) => { #read #place = #value; })
    }
}

/// `(a, (b, ()))`, as a pattern or a value.
fn nest(items: impl Iterator<Item = TokenStream>) -> TokenStream {
    items.collect::<Vec<_>>().iter().rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}

/// Deals with a `value` that the save may lack. That of a local stays an `Option`, since it can be computed.
fn fall_back(field: &resolved::Field, value: &Ident, is_param: bool) -> TokenStream {
    let resolved::Saving { is_skipped, default, .. } = &field.saving;
    let span = Span::call_site().located_at(field.ty.span());
    let standard = (*is_skipped && is_param).then(|| quote_spanned!(span=> ::core::default::Default::default));
    let name = field.name.unraw().to_string();
    let read = if *is_skipped { quote!(__fsm::None) } else { quote!(#value) };
    let result = match (default.as_ref().map(ToTokens::to_token_stream).or(standard), is_param) {
        (Some(default), true) => quote!(__fsm::Option::unwrap_or_else(#read, #default)),
        (Some(default), false) => quote!(__fsm::Some(__fsm::Option::unwrap_or_else(#read, #default))),
        (None, true) => quote!(__fsm::save::require(#read, #name)?),
        (None, false) if *is_skipped => read,
        (None, false) => return TokenStream::new(),
    };
    quote!(let #value = #result;)
}

/// The derive that makes a machine loadable, if it has it.
pub(super) fn load_derive(header: &resolved::Header) -> Option<Derive> {
    Derive::named(header, &SERDE[1..]).into_iter().next()
}

impl Expansion<'_> {
    pub(super) fn save_impls(&self) -> TokenStream {
        let states = self.inline.bodies.iter().zip(self.chart.states);
        let renames: Vec<_> =
            states.flat_map(|(body, state)| body.former_names.iter().map(|old| (&**old, &*state.name))).collect();
        let expand = |derive: &Derive| {
            derive.expand(|| {
                let (machine, events) = (self.saved_machine(derive), self.saved_events(derive));
                let states = derive.implement_by_name(&self.state_enum, &renames);
                quote!(#machine #states #events)
            })
        };
        Derive::named(self.header, &SERDE).iter().map(expand).collect()
    }

    /// The items of `Model` that say the machine may have been loaded.
    pub(super) fn loadable_item(&self) -> Option<TokenStream> {
        let cfg = load_derive(self.header)?.cfg();
        let cells = self.load_cells.table.as_ref();
        let cells = cells.map(|cells| quote!(#cfg const LOAD_CELLS: __fsm::Option<__fsm::LoadCells> = #cells;));
        Some(quote!(#cfg const IS_LOADABLE: __fsm::bool = true; #cells))
    }

    fn holders(&self, derive: &Derive) -> Vec<Holder<'_>> {
        let mut holders = Vec::new();
        for state in self.chart.ids() {
            let (body, name) = (self.body(state), &self.body(state).name);
            let params = body.params.len();
            if let Some((variant, place)) = self.slot_of(state) {
                let (fields, partial) = (body.fields().collect(), self.partial_variant(state));
                holders.push(Holder { state, variant, fields, params, place: Some(place), partial });
            }
            // An older save may hold arguments that this machine never keeps.
            if params > 0 && (self.plan.parked + self.load_cells.parked > 0 || derive.is_load()) {
                let (variant, fields) = (quote!(__FsmArgs::#name), body.params.iter().collect());
                holders.push(Holder { state, variant, fields, params, place: None, partial: None });
            }
        }
        holders
    }

    fn saved_machine(&self, derive: &Derive) -> TokenStream {
        let name = derive.pick(quote!(__fsm::save::Save), quote!(__fsm::save::Load));
        let mail = derive.pick(quote!(__fsm::save::SaveMail), quote!(__fsm::save::LoadMail));
        let (method, borrow) = derive.pick((quote!(write), quote!(&)), (quote!(read), quote!(&mut)));
        let holders = self.holders(derive);
        let arms = holders.iter().map(|holder| if derive.is_load() { holder.read_arm() } else { holder.write_arm() });
        let subs: Vec<_> = self.data.sub_types().collect();
        let sub_arms = subs.iter().map(|(state, ty)| {
            let bind = self.bind_sub(*state, &borrow);
            quote! {
                ([#state, __fsm_hosts @ ..], _) => {
                    #bind
                    return <#ty as #name>::#method(__fsm_sub, __fsm_hosts, __fsm_part, __fsm_map);
                }
            }
        });
        let span = Span::call_site().located_at(derive.path.span());
        let mail_call = quote_spanned!(span=> #mail::#method(#borrow self.mailbox, __fsm_part, __fsm_map));

        // A type with no parameters is checked in the body, so that a fault is an error here and not where it is used.
        let types =
            holders.iter().flat_map(Holder::saved).map(|(_, field)| (field.ty.to_token_stream(), derive.bound()));
        let has_default = |(index, field): &(usize, &resolved::Field), params| match &field.saving.default {
            Some(path) => path.segments.last().is_some_and(|last| last.ident == "default"),
            None => field.saving.is_skipped && *index < params,
        };
        let defaulted = holders.iter().filter(|_| derive.is_load()).flat_map(|holder| {
            holder.fields.iter().copied().enumerate().filter(|field| has_default(field, holder.params))
        });
        let types = types.chain(defaulted.map(|(_, it)| (it.ty.to_token_stream(), quote!(::core::default::Default))));
        let bounds = types.chain(subs.iter().map(|&(_, ty)| (ty.clone(), name.clone())));
        let bounds = bounds.filter(|(ty, _)| generics::is_generic(&self.generics, ty));
        let mut bounds: TokenStream = bounds.map(|(ty, bound)| quote!(#ty: #bound,)).collect();
        if generics::is_generic(&self.generics, &self.event_type()) {
            bounds.extend(quote!(<Self as __fsm::Compiled>::Mailbox: #mail,));
        }

        let (machine, params) = (&self.machine, self.generics.split_for_impl().0);
        let predicates = generics::predicates(&self.generics);
        let (map, end, body) = derive.pick(
            (
                quote!(__FsmMap: __fsm::save::SerializeMap),
                quote!(__fsm::save::missing()),
                quote!(serialize(self, __fsm_format)),
            ),
            (
                quote!('__fsm_de, __FsmMap: __fsm::save::MapAccess<'__fsm_de>),
                quote!(__fsm::Result::Ok(())),
                quote!(deserialize(__fsm_format)),
            ),
        );
        let (access, error) = derive.pick(
            (quote!(&mut __FsmMap), quote!(__FsmMap::Error)),
            (quote!(__fsm::Option<&mut __FsmMap>), quote!(__fsm::save::Failure<__FsmMap::Error>)),
        );
        let blank = derive.is_load().then(|| {
            let blank = self.unstarted(&quote!(__fsm::save::spare_stream()), |sub| quote!(<#sub as #name>::blank()));
            quote!(fn blank() -> Self { #blank })
        });
        let serde = derive.implement(&self.generics, machine, &bounds, &quote!(__fsm::save::#body));
        quote! {
            #[automatically_derived]
            impl #params #name for #machine where #predicates #bounds {
                #blank

                #[allow(irrefutable_let_patterns, unreachable_code, unused_variables)]
                fn #method<#map>(
                    #borrow self, __fsm_hosts: &[__fsm::u16], __fsm_part: __fsm::save::Part, __fsm_map: #access,
                ) -> __fsm::Result<(), #error> {
                    let __fsm_data = #borrow self.data;
                    match (__fsm_hosts, __fsm_part) { #(#arms)* #(#sub_arms)* _ => return #mail_call }
                    #end
                }
            }
            #serde
        }
    }

    /// The trait for a declared event enum, whenever its fields have it, by way of a twin that is generic over them.
    fn saved_events(&self, derive: &Derive) -> Option<TokenStream> {
        let Events::Declared { attrs, variants } = &self.inline.events else { return None };
        let name = format_ident!("{}", derive.name);
        if may_derive(attrs, &derive.name) {
            return None;
        }
        let (mut params, mut twins, mut arms) = (Vec::new(), Vec::new(), Vec::new());
        for syn::Variant { ident, fields, .. } in variants {
            let own: Vec<Ident> =
                (params.len()..).take(fields.len()).map(|index| format_ident!("__Fsm{index}")).collect();
            let members: Vec<_> = fields.members().collect();
            twins.push(match fields {
                syn::Fields::Named(_) => quote!(#ident { #(#members: #own),* }),
                syn::Fields::Unnamed(_) => quote!(#ident(#(#own),*)),
                syn::Fields::Unit => quote!(#ident),
            });
            let values: Vec<_> = (0..own.len()).map(|index| format_ident!("__fsm_{index}")).collect();
            let value = quote!(#ident { #(#members: #values),* });
            arms.push(derive.pick(
                quote!(Self::#ident { #(#members: ref #values),* } => __FsmTwin::#value,),
                quote!(__FsmTwin::#value => Self::#value,),
            ));
            params.extend(own);
        }
        let (event, generics) = (self.event_type(), self.event_generics());
        let owner = self.event_enum_name();
        let types = variants.iter().flat_map(|variant| &variant.fields).map(|field| field.ty.to_token_stream());
        let types = types.filter(|ty| !generics::is_recursive(ty, &owner));
        let (bound, holes) = (derive.bound(), vec![quote!(_); params.len()]);
        let body = derive.pick(
            quote! {
                let __fsm_twin = match *self { #(#arms)* };
                __fsm::save::Serialize::serialize(&__fsm::save::ByName::<__FsmTwin<#(#holes),*>>(__fsm_twin), __fsm_format)
            },
            quote! {
                let __fsm::save::ByName::<__FsmTwin<#(#holes),*>>(__fsm_twin) = __fsm::save::Deserialize::deserialize(__fsm_format)?;
                __fsm::Result::Ok(match __fsm_twin { #(#arms)* })
            },
        );
        let body = quote!(#[allow(unreachable_code)] { #body });
        let implementation = derive.implement(&generics, &event, &quote!(#(for<'__fsm> #types: #bound,)*), &body);
        let rename = owner.to_string();
        Some(quote! {
            #[derive(__fsm::save::serde::#name)]
            #[serde(crate = "__fsm::save::serde", rename = #rename)]
            #[allow(non_camel_case_types, clippy::enum_variant_names)]
            enum __FsmTwin<#(#params),*> { #(#twins),* }
            #implementation
        })
    }
}
