//! Numbers as people type them, with a decimal point or a decimal comma.

use alloc::{format, string::String, string::ToString};
use core::time::Duration;

/// Why a value was refused. It follows the value in a message.
pub(super) type Reason = String;

const NANOS_PER_MILLI: u128 = 1_000_000;

/// The digits of a number, kept as text so that no precision is lost.
struct Decimal<'a> {
    is_negative: bool,
    whole: &'a str,
    fraction: &'a str,
}

impl<'a> Decimal<'a> {
    fn parse(text: &'a str, unit: &str) -> Option<Self> {
        let text = text.strip_suffix(unit).unwrap_or(text).trim_end();
        let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (whole, fraction) = digits.split_once(['.', ',']).unwrap_or((digits, ""));
        let is_number = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        let decimal = Self { is_negative: text.starts_with('-'), whole: whole.trim_start_matches('0'), fraction };
        (is_number && whole.len() + fraction.len() > 0).then_some(decimal)
    }

    /// `2,000` and `2.000` are two thousand in one country and two in the next.
    fn unambiguous(self) -> Result<Self, Reason> {
        let Self { whole, fraction, .. } = self;
        if (1..=3).contains(&whole.len()) && fraction.len() == 3 {
            return Err(format!("is ambiguous; write `{whole}{fraction}` or `{whole}.{fraction}0`"));
        }
        Ok(self)
    }
}

pub(super) fn percent(text: &str) -> Result<f32, Reason> {
    let number = Decimal::parse(text, "%").and_then(|Decimal { is_negative, whole, fraction }| {
        if is_negative { Some(0.0) } else { format!("0{whole}.{fraction}0").parse::<f32>().ok() }
    });
    number.map(|number| number.min(100.0)).ok_or_else(|| "is not a percentage, such as `50` or `12.5`".into())
}

/// Reads a time as `S_Latency` holds it. The error says what is wrong with the text, as in "is too long a time".
pub fn milliseconds(text: &str) -> Result<Duration, Reason> {
    let number = Decimal::parse(text, "ms").filter(|number| !number.is_negative);
    let Decimal { whole, fraction, .. } =
        number.ok_or("is not a number of milliseconds, such as `500`")?.unambiguous()?;
    let nanos = format!("{whole}{fraction:0<6.6}").parse().ok().filter(|&nanos| nanos <= Duration::MAX.as_nanos());
    nanos.map(Duration::from_nanos_u128).ok_or_else(|| "is too long a time".into())
}

/// The text that [`milliseconds`] reads back as `time`.
pub(super) fn write_milliseconds(time: Duration) -> String {
    match time.as_nanos() % NANOS_PER_MILLI {
        0 => time.as_millis().to_string(),
        nanos => format!("{}.{nanos:06}", time.as_millis()),
    }
}

pub(super) fn count(text: &str) -> Result<u16, Reason> {
    integer(text, "from 0 to 65535")
}

pub(super) fn priority(text: &str) -> Result<i32, Reason> {
    integer(text, "of at most nine digits")
}

fn integer<T: TryFrom<i64>>(text: &str, range: &str) -> Result<T, Reason> {
    let reason = || format!("is not a whole number {range}");
    let Decimal { is_negative, whole, fraction } = Decimal::parse(text, "").ok_or_else(reason)?.unambiguous()?;
    let number = format!("0{whole}").parse::<i64>().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'));
    number.and_then(|number| T::try_from(if is_negative { -number } else { number }).ok()).ok_or_else(reason)
}
