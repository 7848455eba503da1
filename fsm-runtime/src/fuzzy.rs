//! Truth values from 0 to 1, for the factors of a fuzzy region.
//!
//! Every function gives a value from 0 to 1, and 0 for NaN.

/// How near `x` is to `target`: the smaller magnitude over the larger, and 0 below 0.6.
///
/// ```
/// # use fsm_runtime::fuzzy_eval;
/// assert_eq!(fuzzy_eval(75.0, 100.0), 0.75);
/// assert_eq!(fuzzy_eval(50.0, 100.0), 0.0);
/// assert_eq!(fuzzy_eval(-100.0, 100.0), 0.0);
/// ```
#[inline]
pub fn fuzzy_eval(x: f32, target: f32) -> f32 {
    let (x, target) = (if target < 0.0 { -x } else { x }, target.abs());
    let lesser = if x < target { x } else { target };
    let greater = if target > x { target } else { x };
    // Most values are far off, and this tells so without waiting for a division.
    if lesser < 0.599 * greater {
        return 0.0;
    }
    let ratio = lesser / greater;
    // Zero and infinity have no ratio to themselves.
    if ratio >= 0.6 { ratio } else { f32::from(x == target && (target == 0.0 || target.is_infinite())) }
}

/// 0 up to `from`, 1 from `to` on, and a straight line between.
#[inline]
pub fn rising(x: f32, from: f32, to: f32) -> f32 {
    if x >= to {
        1.0
    } else if x > from {
        truth((x - from) / (to - from))
    } else {
        0.0
    }
}

/// 1 up to `from`, 0 from `to` on, and a straight line between.
#[inline]
pub fn falling(x: f32, from: f32, to: f32) -> f32 {
    rising(-x, -to, -from)
}

/// 1 at `peak`, falling to 0 at `from` and at `to`.
#[inline]
pub fn triangle(x: f32, from: f32, peak: f32, to: f32) -> f32 {
    trapezoid(x, from, peak, peak, to)
}

/// 1 between `top_from` and `top_to`, falling to 0 at `from` and at `to`.
#[inline]
pub fn trapezoid(x: f32, from: f32, top_from: f32, top_to: f32, to: f32) -> f32 {
    and(rising(x, from, top_from), falling(x, top_to, to))
}

/// The lesser truth.
#[inline]
pub fn and(a: f32, b: f32) -> f32 {
    truth(a).min(truth(b))
}

/// The greater truth.
#[inline]
pub fn or(a: f32, b: f32) -> f32 {
    truth(a).max(truth(b))
}

/// The opposite truth. NaN counts as 0, so its opposite is 1.
#[inline]
pub fn not(a: f32) -> f32 {
    1.0 - truth(a)
}

#[inline]
fn truth(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}
