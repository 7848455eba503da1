//! Times, chances and counts.

use alloc::{format, string::String, string::ToString, vec::Vec};
use core::{fmt::Display, ops::RangeInclusive, str::FromStr, time::Duration};

use proc_macro2::{Group, TokenTree};
use syn::{Lit, Result};

use super::{expr, keyword};
use crate::syntax::ast::{Chance, Time, Tokens};
use crate::syntax::cursor::{Cursor, FRAGMENT, trees};
use crate::syntax::report::{Report, error_over};

const TIME: &str = "a time such as `2s` or `400ms`, or a `Duration` in parentheses";
const CHANCE: &str = "a chance such as `25%`, or an `f32` from 0 to 1 in parentheses";
/// Stands in for a time whose fault has been reported.
pub const SOME_TIME: Time = Time::Fixed(Duration::from_secs(1));

struct Number {
    /// In base 10, with the sign.
    digits: String,
    suffix: String,
    tokens: Tokens,
}

fn number(cursor: &mut Cursor) -> Option<Number> {
    if let Some(TokenTree::Group(group)) = cursor.tree(0).filter(|_| cursor.is(FRAGMENT)) {
        let mut inner = Cursor::inside(group);
        return number(&mut inner).filter(|_| inner.is_empty()).inspect(|_| cursor.skip(1));
    }
    let start = cursor.mark();
    let sign = if cursor.is("-") { "-" } else { "" };
    let TokenTree::Literal(literal) = cursor.tree(sign.len())? else { return None };
    let (digits, suffix) = match Lit::new(literal.clone()) {
        Lit::Int(int) => (int.base10_digits().to_string(), int.suffix().into()),
        Lit::Float(float) => (float.base10_digits().to_string(), float.suffix().into()),
        _ => return None,
    };
    cursor.skip(sign.len() + 1);
    Some(Number { digits: format!("{sign}{digits}"), suffix, tokens: cursor.since(start) })
}

/// A whole number that is the value of `what`.
pub fn integer<T: FromStr + PartialOrd + Display>(
    cursor: &mut Cursor,
    what: &str,
    range: RangeInclusive<T>,
) -> Result<T> {
    let expected = format!("a whole number from {} to {}", range.start(), range.end());
    let number = number(cursor).ok_or_else(|| cursor.expected(&format!("{expected}, written as a literal")))?;
    let is_plain = number.suffix.is_empty() || number.suffix.starts_with(['u', 'i']);
    let value = number.digits.parse().ok().filter(|value| is_plain && range.contains(value));
    value.ok_or_else(|| error_over(&number.tokens, format!("`{what}` takes {expected}")))
}

/// `TIME`.
pub fn time(cursor: &mut Cursor, report: &mut Report) -> Result<Time> {
    if let Some(group) = cursor.eat_group("(") {
        return time_in(&group, report);
    }
    match number(cursor) {
        Some(number) => Ok(fixed_time(number, cursor, report)),
        None => bare_expr(cursor, TIME, report).map(Time::Computed),
    }
}

/// A literal or an expression in parentheses.
pub fn time_in(group: &Group, report: &mut Report) -> Result<Time> {
    let mut cursor = Cursor::inside(group);
    if cursor.is_empty() || (cursor.is("(") && cursor.text(1).is_empty()) {
        return time(&mut cursor, report);
    }
    match number(&mut cursor) {
        Some(number) if cursor.is_empty() || (cursor.is_word(0) && cursor.text(1).is_empty()) => {
            Ok(fixed_time(number, &mut cursor, report))
        }
        _ => Ok(Time::Computed(trees(group.stream()))),
    }
}

/// A time at which something repeats, read by `parse`.
pub fn period(
    cursor: &mut Cursor,
    report: &mut Report,
    parse: fn(&mut Cursor, &mut Report) -> Result<Time>,
) -> Result<Time> {
    let span = cursor.span();
    let time = parse(cursor, report)?;
    if matches!(time, Time::Fixed(Duration::ZERO)) {
        report.error(span, "a period must be longer than zero; what has no period runs on every tick");
        return Ok(SOME_TIME);
    }
    Ok(time)
}

fn fixed_time(mut number: Number, cursor: &mut Cursor, report: &mut Report) -> Time {
    let has_loose_unit = cursor.is_word(0) && !keyword::CLAUSES.contains(&cursor.text(0)) && !cursor.begins_line();
    let result = if number.suffix.is_empty() && has_loose_unit && !keyword::ends_item(cursor) {
        number.suffix = cursor.text(0).into();
        number.tokens.extend(cursor.take());
        Err(unit_fault(&number))
    } else {
        duration(&number)
    };
    report.ok(result.map_err(|message| error_over(&number.tokens, message))).map_or(SOME_TIME, Time::Fixed)
}

/// Works in whole nanoseconds, so that `0.1s` is exact.
fn duration(number: &Number) -> core::result::Result<Duration, String> {
    let unit_digits = match number.suffix.as_str() {
        "s" => 9,
        "ms" => 6,
        _ => return Err(unit_fault(number)),
    };
    if number.digits.starts_with('-') {
        return Err("a time cannot be negative".into());
    }
    let exact = || {
        let (mantissa, exponent) = number.digits.split_once(['e', 'E']).unwrap_or((&number.digits, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let length = (whole.len() + unit_digits).saturating_add_signed(exponent.parse::<i8>().ok()?.into());
        let mut digits = whole.bytes().chain(fraction.bytes()).chain(core::iter::repeat(b'0')).take(length);
        let nanos = digits.try_fold(0_u128, |sum, digit| sum.checked_mul(10)?.checked_add((digit - b'0').into()))?;
        (nanos <= Duration::MAX.as_nanos()).then(|| Duration::from_nanos_u128(nanos))
    };
    exact().ok_or_else(|| "this time does not fit in a `Duration`".into())
}

fn unit_fault(Number { digits, suffix, .. }: &Number) -> String {
    let fix = match suffix.to_lowercase().as_str() {
        "" => return format!("this time has no unit; write `{digits}s` or `{digits}ms`"),
        "s" | "sec" | "secs" | "second" | "seconds" => format!("write `{digits}s`"),
        "ms" | "msec" | "millis" | "milliseconds" => format!("write `{digits}ms`"),
        _ => "for another unit, put a `Duration` in parentheses".into(),
    };
    format!("a time ends in the unit `s` or `ms`, with no space before it; {fix}")
}

/// `P`.
pub fn chance(cursor: &mut Cursor, report: &mut Report) -> Result<Chance> {
    if let Some(group) = cursor.eat_group("(") {
        let mut inner = Cursor::inside(&group);
        let only_number = number(&mut inner).map(|number| (number, inner.eat("%"))).filter(|_| inner.is_empty());
        return match only_number {
            Some((number, true)) => Ok(percent(&number, report)),
            Some((number, false)) => Ok(fraction(number, report)),
            None if group.stream().is_empty() => Err(inner.expected(CHANCE)),
            None => Ok(Chance::Computed(trees(group.stream()))),
        };
    }
    let is_fragment = cursor.is_fragment();
    match number(cursor) {
        Some(number) if cursor.eat("%") => Ok(percent(&number, report)),
        Some(number) if is_fragment => Ok(fraction(number, report)),
        Some(number) => {
            let message = format!("this chance has no `%`; write `{}%`", intended_percent(&number));
            report.push(error_over(&number.tokens, message));
            Ok(Chance::Percent(0.0))
        }
        None => bare_expr(cursor, CHANCE, report).map(Chance::Computed),
    }
}

fn value(number: &Number) -> f64 {
    number.digits.parse().unwrap_or(f64::NAN)
}

fn intended_percent(number: &Number) -> f32 {
    let is_fraction = number.digits.contains('.') && value(number) <= 1.0;
    (value(number) * if is_fraction { 100.0 } else { 1.0 }).clamp(0.0, 100.0) as f32
}

fn percent(number: &Number, report: &mut Report) -> Chance {
    if !(0.0..=100.0).contains(&value(number)) || !matches!(number.suffix.as_str(), "" | "f32") {
        report.push(error_over(&number.tokens, "a chance must be from 0% to 100%"));
    }
    Chance::Percent(value(number) as f32)
}

fn fraction(number: Number, report: &mut Report) -> Chance {
    if !(0.0..=1.0).contains(&value(&number)) {
        let message = "a chance in parentheses must be from 0 to 1; write a percentage as in `chance 25%`";
        report.push(error_over(&number.tokens, message));
    }
    Chance::Computed(number.tokens)
}

/// An expression where one in parentheses belongs. A fragment needs none.
fn bare_expr(cursor: &mut Cursor, what: &str, report: &mut Report) -> Result<Tokens> {
    if cursor.is_fragment() {
        return Ok(Vec::from_iter(cursor.take()));
    }
    if keyword::ends_item(cursor) || keyword::CLAUSES.contains(&cursor.text(0)) {
        return Err(cursor.expected(what));
    }
    let fallback = cursor.expected(what);
    let tokens = expr::expr(cursor, what).map_err(|_| fallback)?;
    report.push(error_over(&tokens, format!("expected {what}")));
    Ok(tokens)
}
