//! Refuses input that would exhaust the stack of a recursive parser.

use alloc::{format, vec};

use proc_macro2::{TokenStream, TokenTree};
use syn::{Error, Result};

use crate::chart::MAX_LEVELS;

const MAX_BRACKETS: usize = 256;
const MAX_TYPE_DEPTH: usize = 64;

/// Bounds the depth of brackets, which is all that this parser recurses on.
pub fn check_brackets(tokens: &TokenStream) -> Result<()> {
    let mut open = vec![tokens.clone().into_iter()];
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) if open.len() > MAX_BRACKETS => {
                let limit = format!("the limit is {MAX_LEVELS} levels of states, and {MAX_BRACKETS} brackets in all");
                return Err(Error::new(group.span_open(), format!("this is nested too deeply: {limit}")));
            }
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => {}
            None => drop(open.pop()),
        }
    }
    Ok(())
}

/// Bounds what syn recurses on, which takes in `&&T` and `A<B<C>>` as well as brackets.
pub fn check_type(tokens: TokenStream, outer_depth: usize) -> Result<()> {
    let mut depth = outer_depth;
    // The depth at which each open list of comma-separated elements began.
    let mut lists = vec![outer_depth];
    let mut follows_minus = false;
    for token in tokens {
        let symbol = if let TokenTree::Punct(punct) = &token { punct.as_char() } else { ' ' };
        match symbol {
            ',' => depth = lists.last().copied().unwrap_or(outer_depth),
            '<' => {
                depth += 1;
                lists.push(depth);
            }
            '>' if !follows_minus && lists.len() > 1 => drop(lists.pop()),
            ' ' | ':' | '#' | '\'' | '>' => {}
            _ => depth += 1,
        }
        follows_minus = symbol == '-';
        if depth > MAX_TYPE_DEPTH {
            let message = format!("this is nested too deeply: the limit is {MAX_TYPE_DEPTH}; use a type alias");
            return Err(Error::new(token.span(), message));
        }
        if let TokenTree::Group(group) = token {
            check_type(group.stream(), depth + 1)?;
        }
    }
    Ok(())
}
