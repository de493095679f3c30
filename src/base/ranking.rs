//! Picks the best among candidates without breaking a tie, so that a caller can see that there is one.

/// Keeps, in their order, the items whose rank is the greatest.
pub fn keep_best<T, Rank: Ord>(items: &mut Vec<T>, rank: impl Fn(&T) -> Rank) {
    let Some(best) = items.iter().map(&rank).max() else { return };
    items.retain(|item| rank(item) == best);
}
