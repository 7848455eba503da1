//! What the engine needs to know of a machine: its types and its sizes.

use std::collections::{BTreeMap, BTreeSet};

use fsm_model::chart::Id;
use fsm_model::layout::{flag, share};
use fsm_model::syntax::resolved::{Events, Item};
use proc_macro2::TokenStream;
use quote::quote;

use super::{Expansion, generics, option, usage};

/// The least `max_transitions` by default.
const MIN_TRANSITIONS: usize = 10;

/// The room for held events that a generic sub-machine gets if it needs any, since an array's length cannot ask it.
const GENERIC_SUB_HELD: usize = 8;

impl Expansion<'_> {
    pub(super) fn model(&self) -> TokenStream {
        let (machine, state_enum, data) = (&self.machine, &self.state_enum, self.data.ty());
        let (event, exports) = self.exported_event_type();
        let (params, _, bounds) = self.generics.split_for_impl();
        let fsm_model::layout::Plan { uses, words, times, degrees, parked, .. } = self.plan;
        let (words, parked) = (words + self.load_cells.words, parked + self.load_cells.parked);
        let (args, streams) = (self.data.args.ty(), usize::from(uses & flag::DRAWS != 0));
        let max_transitions =
            self.header.max_transitions.unwrap_or((self.chart.states.len() - 1).max(MIN_TRANSITIONS) as u32);
        let (event_names, drop_data, inline) = (self.event_names(), self.drop_data(), self.force_inline());
        let ((needs, room), subs, shares) = (self.room_for_events(), self.sub_machine_methods(), self.shares_impl());
        let (leaves, known) = self.known_states();
        let (loadable, live) = (self.loadable_item(), self.live_items());
        quote! {
            #room
            #exports

            impl #params __fsm::Model for #machine #bounds {
                const USES: __fsm::u64 = #uses;
                const LAYOUT: __fsm::Option<&'static __fsm::layout::Layout<'static>> = __fsm::Some(__FSM_LAYOUT);
                const NAMES: &'static __fsm::chart::Chart<'static> = &__FSM_CHART;
                const MAX_TRANSITIONS: __fsm::u32 = #max_transitions;
                #needs
                type Event = #event;
                type Cells = __fsm::Cells<#args, #words, #times, #degrees, #parked, #streams>;
                type Data = #data;

                #leaves
                #loadable

                #event_names

                #inline
                fn drop_data(__fsm_state: __fsm::u16, __fsm_data: &mut Self::Data) { #drop_data }
            }

            impl #params __fsm::Compiled for #machine #bounds {
                type State = #state_enum;
                type Mailbox = <<Self as __fsm::nested::Stores>::Wants as __fsm::PickMail<#event, __FSM_QUEUE, __FSM_HELD>>::Mailbox;
                const ROOM: __fsm::Room = __FSM_ROOM.shared_by(<Self as __fsm::Model>::QUEUE);

                #[inline(always)]
                fn parts(&self) -> (&Self::Cells, &Self::Data, &Self::Mailbox) {
                    (&self.cells, &self.data, &self.mailbox)
                }

                #[inline(always)]
                fn parts_mut(&mut self) -> (&mut Self::Cells, &mut Self::Data, &mut Self::Mailbox) {
                    (&mut self.cells, &mut self.data, &mut self.mailbox)
                }

                #subs
                #live
            }

            #shares
            #known
        }
    }

    /// The items of `Model` that say how much room the machine needs, and those that size its own mailbox.
    fn room_for_events(&self) -> (TokenStream, TokenStream) {
        let (queue, held) = (option(self.header.queue.map(usize::from)), self.plan.held);
        let subs: Vec<_> = self.data.sub_types().map(|(_, ty)| ty).collect();
        let (generic, plain): (Vec<_>, Vec<_>) = subs.iter().partition(|ty| generics::is_generic(&self.generics, ty));
        let held = |subs: &[&TokenStream], guesses: usize| {
            let guessed = guesses * GENERIC_SUB_HELD;
            quote!(#held #(+ <#subs as __fsm::Model>::HELD)* + #guessed)
        };
        let (needed_held, known_held, own_held) = (held(&subs, 0), held(&plain, 0), held(&plain, generic.len()));
        let [needed_queue, known_queue, own_queue] =
            self.queue_needs([None, Some(quote!(NONE)), Some(quote!(GUESSED))]);
        let needed_queue = match self.header.queue.map(usize::from) {
            Some(asked) => quote!(__fsm::QueueNeeds { asked: #asked, ..#needed_queue }),
            None => needed_queue,
        };

        // An associated type may not name a private sub-machine, but a `where` clause may.
        // One clause names them all, since two on the same type, or on types that differ by a lifetime, are ambiguous.
        let all_generic = generic.iter().fold(quote!(()), |rest, ty| quote!((#ty, #rest)));
        let own = quote!(__fsm::Wants<{ #known_queue.queues() || #known_held > 0 }>);
        let (wants, answer, asked) = if generic.is_empty() {
            (own, TokenStream::new(), TokenStream::new())
        } else {
            let asked = quote!(#all_generic: __fsm::nested::Stores<Wants = __FsmWants>,);
            (quote!(<#own as __fsm::nested::Want>::Or<__FsmWants>), quote!(__FsmWants: __fsm::nested::Want), asked)
        };
        let params = generics::declare(&self.generics, &TokenStream::new(), &answer);
        let (machine, predicates) = (&self.machine, generics::predicates(&self.generics));
        let needs = quote! {
            const QUEUE: __fsm::QueueNeeds = #needed_queue;
            const HELD: __fsm::usize = #needed_held;
        };
        let sizes = quote! {
            const __FSM_ROOM: __fsm::Room = #own_queue.room(#queue);
            const __FSM_QUEUE: __fsm::usize = __FSM_ROOM.total();
            const __FSM_HELD: __fsm::usize = #own_held;
            impl #params __fsm::nested::Stores for #machine
            where
                #predicates #asked
            {
                type Wants = #wants;
            }
        };
        (needs, sizes)
    }

    /// What the machine asks of the queue, once for each constant that stands in for a generic sub-machine's needs.
    fn queue_needs<const N: usize>(&self, stand_ins: [Option<TokenStream>; N]) -> [TokenStream; N] {
        let bodies = &self.inline.bodies;
        let raises: usize = bodies.iter().map(usage::count_raises).sum();
        let timers = self.plan.timers.iter().filter(|timer| timer.raises).count();
        let defers = bodies.iter().flat_map(|body| &body.items).any(|item| matches!(item, Item::Defer(_)));
        let mut hosts_by_type: BTreeMap<String, (&TokenStream, BTreeSet<Id>)> = BTreeMap::new();
        for (host, ty) in self.data.sub_types() {
            hosts_by_type.entry(ty.to_string()).or_insert((ty, BTreeSet::new())).1.insert(host);
        }
        let copies = |hosts: &BTreeSet<Id>| share(&self.plan.nodes, |node| usize::from(hosts.contains(&node.id))).total;
        let subs: Vec<_> = hosts_by_type.values().map(|(ty, hosts)| (ty, copies(hosts))).collect();
        stand_ins.map(|stand_in| {
            let subs = subs.iter().map(|(ty, copies)| {
                match stand_in.as_ref().filter(|_| generics::is_generic(&self.generics, ty)) {
                    Some(constant) => quote!(.with(__fsm::QueueNeeds::#constant, #copies)),
                    None => quote!(.with(<#ty as __fsm::Model>::QUEUE, #copies)),
                }
            });
            quote!(__fsm::QueueNeeds { raises: #raises, timers: #timers, defers: #defers, asked: 0 } #(#subs)*)
        })
    }

    fn sub_machine_methods(&self) -> Option<TokenStream> {
        let (states, shared, unique) = self.bind_subs();
        (!states.is_empty()).then(|| {
            quote! {
                fn seed_subs(__fsm_data: &mut Self::Data, __fsm_seeds: &mut __fsm::Stream) {
                    #(#unique __fsm::Machine::set_stream(__fsm_sub, __fsm::Stream::fork(__fsm_seeds));)*
                }

                fn has_seeded_sub(__fsm_data: &Self::Data) -> __fsm::bool {
                    false #(|| { #shared __fsm::Machine::is_seeded(__fsm_sub) })*
                }

                fn rest_sub(__fsm_state: __fsm::u16, __fsm_data: &mut Self::Data, __fsm_missed: __fsm::Option<__fsm::u64>) -> __fsm::u64 {
                    match __fsm_state { #(#states => { #unique __fsm::idle::rest(__fsm_sub, __fsm_missed) })* _ => 0 }
                }

                fn sub_machine(__fsm_state: __fsm::u16, __fsm_data: &Self::Data) -> __fsm::Option<&dyn ::core::any::Any>
                where
                    Self: 'static,
                {
                    match __fsm_state { #(#states => { #shared __fsm::Some(__fsm_sub) })* _ => __fsm::None }
                }
            }
        })
    }

    /// Lets the machine run inside one with the same events, or inside any if it has none.
    fn shares_impl(&self) -> TokenStream {
        let (machine, bounds) = (&self.machine, &self.generics.where_clause);
        let (extra, outer, event, mail) = if matches!(self.inline.events, Events::None) {
            (quote!(__FsmOuter), quote!(__FsmOuter), quote!(__fsm::None), quote!(__fsm::Mail::none()))
        } else {
            (TokenStream::new(), self.event_type(), quote!(__fsm::Some(__fsm_event)), quote!(__fsm_mail))
        };
        let params = generics::declare(&self.generics, &TokenStream::new(), &extra);
        quote! {
            impl #params __fsm::nested::Shares<#outer> for #machine #bounds {
                type Guest = Self;

                #[inline(always)]
                fn guest(&mut self) -> &mut Self { self }

                #[inline(always)]
                fn event<'__fsm>(__fsm_event: &'__fsm #outer) -> __fsm::Option<&'__fsm Self::Event> { #event }

                #[inline(always)]
                fn mail<'__fsm>(__fsm_mail: __fsm::Mail<'__fsm, #outer>) -> __fsm::Mail<'__fsm, Self::Event> { #mail }
            }
        }
    }
}
