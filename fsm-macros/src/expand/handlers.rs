//! A function for each handler, and the `match` that runs the right one.

use std::collections::BTreeMap;

use fsm_model::chart::{Id, ROOT};
use fsm_model::layout::{Length, TimerKind, flag};
use fsm_model::syntax::resolved::{Handler, Item, Line, TimeCode, TriggerCode};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Index;
use syn::spanned::Spanned;

use super::lines::first_edge;
use super::usage::{self, event_read_by, lines, requests};
use super::{Expansion, generics, lint_levels, number};

/// The functions so far, and the arms that call them from each method of `Handlers`.
struct Functions<'e, 'a> {
    expansion: &'e Expansion<'a>,
    items: TokenStream,
    arms: BTreeMap<&'static str, TokenStream>,
    count: usize,
    /// What each function takes, and what it is passed, after its own parameters.
    params: TokenStream,
    args: TokenStream,
    /// What one function passes to another.
    inner_args: TokenStream,
}

/// The state whose code a function holds, and the innermost one whose data it sees.
#[derive(Clone, Copy)]
struct Scope {
    state: Id,
    data: Option<Id>,
    asks_about_itself: bool,
}

impl Expansion<'_> {
    pub(super) fn handlers(&self) -> TokenStream {
        let mut functions = Functions::new(self);
        for state in self.chart.ids() {
            let scope =
                Scope { state, data: Some(state), asks_about_itself: usage::asks_about_itself(self.body(state)) };
            functions.add_init(scope);
            functions.add_handlers(scope);
            let actions = functions.add_actions(scope);
            functions.add_lines(scope, &actions);
            functions.add_sub_machine(scope);
        }
        functions.finish()
    }

    /// Statements that refuse a context that a handler would move, before the borrow checker does in its own words.
    fn context_checks(&self) -> TokenStream {
        let params = self.inline.params.iter().enumerate();
        let by_value = params.filter(|(_, param)| !matches!(param.ty, syn::Type::Reference(_)));
        let checks = by_value.map(|(index, param)| {
            let span = Span::call_site().located_at(param.ty.span());
            let index = Index { index: index as u32, span };
            quote_spanned!(span=> if false { __fsm::Context::check(&__fsm_context.#index); })
        });
        checks.collect()
    }

    /// `scope` for code that runs whether or not its fuzzy state is entered.
    fn member_scope(&self, scope: Scope) -> Scope {
        let data = self.chart.lineage(scope.state).find(|&id| !self.plan.nodes[usize::from(id)].has(flag::IN_FUZZY));
        Scope { data, ..scope }
    }
}

impl<'e, 'a> Functions<'e, 'a> {
    fn new(expansion: &'e Expansion<'a>) -> Self {
        let machine = &expansion.machine;
        let context = expansion.inline.params.iter();
        let params = context.clone().map(|param| {
            let (name, ty) = (&param.name, &param.ty);
            quote!(#[allow(unused_variables)] #name: #ty)
        });
        let names = context.clone().map(|param| &param.name);
        let args = context.enumerate().map(|(index, param)| {
            let span = Span::call_site().located_at(param.ty.span());
            let index = Index { index: index as u32, span };
            quote_spanned!(span=> __fsm_context.#index)
        });
        let has_data = !expansion.data.slots.is_empty();
        let data_param = has_data.then(|| quote!(__fsm_data: &mut <#machine as __fsm::Model>::Data,));
        let data_arg = has_data.then(|| quote!(__fsm_data,));
        Self {
            expansion,
            items: TokenStream::new(),
            arms: BTreeMap::new(),
            count: 0,
            params: quote!(fsm: &mut __fsm::Fsm<'_, #machine>, #data_param #(#params),*),
            args: quote!(fsm, #data_arg #(#args),*),
            inner_args: quote!(fsm, #data_arg #(#names),*),
        }
    }

    fn next_name(&self, hook: &str) -> Ident {
        format_ident!("__fsm_{hook}_{}", self.count)
    }

    /// Declares a function for `hook`, and gives the expression that calls it.
    fn declare(&mut self, hook: &'static str, scope: Scope, code: &TokenStream) -> TokenStream {
        let expansion = self.expansion;
        let name = self.next_name(hook);
        self.count += 1;
        let Signature { params: own_params, args: own_args, generics: own_generics, result, .. } =
            signature(hook, expansion);
        let generics = generics::declare(&expansion.inline.generics, &TokenStream::new(), &own_generics);
        let (params, args, bounds) = (&self.params, &self.args, &expansion.inline.generics.where_clause);
        let state = scope.state;
        let speaker = scope.asks_about_itself.then(|| quote!(fsm.__speak_for(#state);));
        let fallback = (hook == "sub").then(|| quote!(__fsm::nested::Report::IDLE));
        let data = scope.data.map(|innermost| expansion.bind_data(innermost, &quote!(return #fallback)));
        // Each leaf has a copy of the fuzzy step, which is too many callers for the optimiser to inline this unasked.
        let inline = if hook == "by" { expansion.force_inline() } else { quote!(#[inline]) };
        let lineage: Vec<_> = expansion.chart.lineage(state).collect();
        let lints = lineage.into_iter().rev().map(|id| lint_levels(&expansion.body(id).attrs));
        self.items.extend(quote! {
            #(#lints)*
            #inline
            fn #name #generics(#own_params #params) #result #bounds { #speaker #data #code }
        });
        quote!(#name(#own_args #args))
    }

    fn add_arm(&mut self, hook: &'static str, keys: &[Literal], calls: &[TokenStream]) {
        if !calls.is_empty() {
            let calls = if let [call] = calls { quote!(#call,) } else { quote!({ #(#calls;)* }) };
            self.arms.entry(hook).or_default().extend(quote!(#(#keys)|* => #calls));
        }
    }

    /// Adds the code that `hook` runs for the scope's state, if there is any.
    fn add(&mut self, hook: &'static str, scope: Scope, code: &TokenStream) {
        if !code.is_empty() {
            let call = self.declare(hook, scope, code);
            self.add_arm(hook, &[number(scope.state)], &[call]);
        }
    }

    fn add_init(&mut self, scope: Scope) {
        let (expansion, state) = (self.expansion, scope.state);
        let node = &expansion.plan.nodes[usize::from(state)];
        let mut lengths = TokenStream::new();
        for (time, timer) in usage::times(expansion.body(state)).zip(node.timers.range()) {
            if let (TimeCode::Computed(length), Length::Computed(_)) = (time, expansion.plan.timers[timer].length) {
                let (length, timer) = (expansion.typed("Duration", length), number(timer));
                let code = quote!(__fsm::Fsm::__set_length(#length, #timer, fsm););
                if expansion.loadable_item().is_some() {
                    let call = self.declare("measure", scope, &code);
                    self.add_arm("measure", &[timer], &[call]);
                }
                lengths.extend(code);
            }
        }
        let scope = Scope { data: (state != ROOT).then_some(node.parent), ..scope };
        self.add("init", scope, &expansion.init_data(state, &lengths));
        self.add("compute_locals", scope, &expansion.compute_locals(state).unwrap_or_default());
    }

    fn add_handlers(&mut self, scope: Scope) {
        let expansion = self.expansion;
        let timers = expansion.plan.nodes[usize::from(scope.state)].timers.range();
        let mut periods = timers.filter(|&timer| expansion.plan.timers[timer].kind == TimerKind::OnEvery).map(number);
        let mut befores = Vec::new();
        for item in &expansion.body(scope.state).items {
            let Item::Handler(handler, block) = item else { continue };
            let block = expansion.code(block);
            let code = quote!(#block;);
            match handler {
                Handler::Enter => self.add("enter", scope, &code),
                Handler::Update => self.add("update", scope, &code),
                Handler::Exit => self.add("exit", scope, &code),
                Handler::Pause => self.add("pause", scope, &code),
                Handler::Resume => self.add("resume", scope, &code),
                Handler::Member => self.add("member", expansion.member_scope(scope), &code),
                Handler::Every(_) => {
                    let call = self.declare("periodic", scope, &code);
                    self.add_arm("periodic", periods.next().as_slice(), &[call]);
                }
                Handler::Before(pattern, guard) => {
                    let code = expansion.on_event(pattern, guard.as_ref(), &code);
                    befores.push(self.declare("before", scope, &code));
                }
                Handler::Event(..) => {}
            }
        }
        self.add_arm("before", &[number(scope.state)], &befores);
    }

    /// Adds the lists of tests. `actions` has the call of each line's `do` block, by its first edge.
    fn add_lines(&mut self, scope: Scope, actions: &BTreeMap<usize, TokenStream>) {
        let expansion = self.expansion;
        let mut added = Vec::new();
        for hook in ["poll", "when"] {
            let list: Vec<_> = lines(expansion.body(scope.state)).filter(|line| hook_of(line) == hook).collect();
            if expansion.has_several_winners(&list) {
                let bind = expansion.bind_data(scope.state, &quote!(return));
                self.add(
                    hook,
                    Scope { data: None, ..scope },
                    &expansion.list_with_several_winners(&list, &bind, actions),
                );
                added.push(hook);
            }
        }
        let mut groups: BTreeMap<&'static str, TokenStream> = BTreeMap::new();
        let mut samples = TokenStream::new();
        for item in &expansion.body(scope.state).items {
            let (hook, code) = match item {
                Item::Handler(Handler::Event(pattern, guard), block) => {
                    let block = expansion.code(block);
                    let consume = quote!(fsm.__consume(); if true { #block; } return;);
                    ("offer", expansion.on_event(pattern, guard.as_ref(), &consume))
                }
                Item::Handler(..) => continue,
                Item::Defer(pattern) => ("offer", expansion.on_event(pattern, None, &quote!(fsm.__defer(); return;))),
                Item::Line(line) if added.contains(&hook_of(line)) => continue,
                Item::Line(line) => {
                    if let TriggerCode::When(condition) = &line.trigger {
                        samples.extend(expansion.sample(line, condition));
                    }
                    (
                        hook_of(line),
                        line.by.as_ref().map_or_else(|| expansion.line(line), |by| expansion.by_line(line, by)),
                    )
                }
            };
            groups.entry(hook).or_default().extend(code);
        }
        for (hook, code) in groups {
            match hook {
                "when" => self.add(hook, scope, &quote!(#samples #code)),
                "by" => self.add(hook, expansion.member_scope(scope), &code),
                _ => self.add(hook, scope, &code),
            }
        }
    }

    fn add_actions(&mut self, scope: Scope) -> BTreeMap<usize, TokenStream> {
        let (expansion, mut calls) = (self.expansion, BTreeMap::new());
        for line in lines(expansion.body(scope.state)).filter(|line| line.by.is_none()) {
            let Some(action) = &line.action else { continue };
            let edges = requests(line).into_iter().map(|request| request.edge);
            let data = edges.clone().map(|edge| expansion.plan.routes[edge].domain).min();
            let fields = event_read_by(line).map(|pattern| expansion.bind_event(pattern));
            let action = expansion.code(action);
            let (name, args) = (self.next_name("act"), &self.inner_args);
            calls.insert(first_edge(line), quote!(#name(__fsm::None, #args)));
            let call = self.declare("act", Scope { data, ..scope }, &quote!(#fields #action;));
            self.add_arm("act", &edges.map(number).collect::<Vec<_>>(), &[call]);
        }
        calls
    }

    fn add_sub_machine(&mut self, scope: Scope) {
        let expansion = self.expansion;
        let Some(sub) = &expansion.body(scope.state).sub_machine else { return };
        let (parts, args) = (expansion.bind_sub(scope.state, &quote!(&mut)), expansion.code(&sub.args));
        let (span, event) = (expansion.sub_span(scope.state), expansion.event_type());
        // The link comes last, so that the arguments may use `fsm`.
        let comma = (!args.is_empty() && !ends_with_comma(&args)).then(|| quote!(,));
        let code = quote_spanned! {span=>
            #parts
            let __fsm_sub = __fsm::nested::Shares::<#event>::guest(__fsm_sub);
            __fsm_sub.__run_inside(#args #comma __fsm::nested::Link::new(__fsm_op, fsm, __fsm_recall, __fsm_observer))
        };
        self.add("sub", scope, &code);
    }

    fn finish(self) -> TokenStream {
        let expansion = self.expansion;
        let (machine, inline) = (&expansion.machine, expansion.force_inline());
        let mut impl_traits = Vec::new();
        let types = expansion
            .inline
            .params
            .iter()
            .map(|param| generics::name_impl_traits(param.ty.to_token_stream(), &mut impl_traits));
        let context = quote!((#(#types,)*));
        let generics = generics::declare(&expansion.inline.generics, &TokenStream::new(), &quote!(#(#impl_traits),*));
        let bounds = &expansion.inline.generics.where_clause;
        let checks = expansion.context_checks();
        let methods = self.arms.iter().map(|(&hook, arms)| {
            let Signature { key, params, generics, result, .. } = signature(hook, expansion);
            let (name, fallback) =
                (format_ident!("{hook}"), (hook == "sub").then(|| quote!(__fsm::nested::Report::IDLE)));
            quote! {
                #inline
                fn #name<#generics>(
                    __fsm_key: #key, #params
                    fsm: &mut __fsm::Fsm<'_, Self>, __fsm_data: &mut Self::Data, __fsm_context: &mut #context,
                ) #result {
                    #checks
                    match __fsm_key { #arms _ => { #fallback } }
                }
            }
        });
        let items = self.items;
        quote! {
            #items
            impl #generics __fsm::Handlers<#context> for #machine #bounds { #(#methods)* }
        }
    }
}

/// What a method of `Handlers` has besides `fsm`, the data and the context.
struct Signature {
    key: TokenStream,
    params: TokenStream,
    args: TokenStream,
    generics: TokenStream,
    result: TokenStream,
}

fn signature(hook: &str, expansion: &Expansion<'_>) -> Signature {
    let event = expansion.event_type();
    let none = TokenStream::new;
    let key = if matches!(hook, "periodic" | "measure" | "act") { quote!(__fsm::u32) } else { quote!(__fsm::u16) };
    let plain = Signature { key, params: none(), args: none(), generics: none(), result: none() };
    match hook {
        "before" | "offer" => Signature { params: quote!(__fsm_event: &#event,), args: quote!(__fsm_event,), ..plain },
        "act" => {
            Signature { params: quote!(__fsm_event: __fsm::Option<&#event>,), args: quote!(__fsm_event,), ..plain }
        }
        "sub" => Signature {
            params: quote!(__fsm_op: __FsmOp, __fsm_observer: &mut __FsmWatch,),
            args: quote!(__fsm_op, __fsm_observer,),
            generics: quote!(__FsmOp: __fsm::nested::Op<#event>, __FsmWatch: __fsm::Watch + ?::core::marker::Sized),
            result: quote!(-> __fsm::nested::Report),
            ..plain
        },
        _ => plain,
    }
}

fn hook_of(line: &Line) -> &'static str {
    match line.trigger {
        _ if line.by.is_some() => "by",
        TriggerCode::Event(_) => "offer",
        TriggerCode::Polled | TriggerCode::After(_) | TriggerCode::Every(_) => "poll",
        TriggerCode::When(_) => "when",
        TriggerCode::Enter => "on_enter",
        TriggerCode::Done => "on_done",
    }
}

fn ends_with_comma(tokens: &TokenStream) -> bool {
    matches!(tokens.clone().into_iter().last(), Some(proc_macro2::TokenTree::Punct(punct)) if punct.as_char() == ',')
}
