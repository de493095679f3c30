//! Says whether the version of a package in a workspace is one that a dependency asks for.
//!
//! Invariant: a range that is not understood accepts every version, and so does a package without one.

/// Whether `version` lies in a range such as `^1.2.0`, `~1.2 || 2.x` or `>=1 <3`. Pre-release tags are ignored.
pub fn satisfies(version: &str, range: &str) -> bool {
    let version = numbers(version);
    if version.is_empty() || range.contains(" - ") {
        return true;
    }
    range.split("||").any(|alternative| alternative.split_whitespace().all(|bound| is_within(&version, bound)))
}

fn is_within(version: &[u64], bound: &str) -> bool {
    let written = bound.trim_start_matches(['^', '~', '<', '>', '=', 'v']);
    let operator = bound[..bound.len() - written.len()].trim_end_matches('v');
    let wanted = numbers(written);
    if wanted.is_empty() {
        return true;
    }
    let version = &version[..version.len().min(wanted.len())];
    let has_same_start = |count: usize| version.iter().take(count).eq(wanted.iter().take(count));
    let wanted = wanted.as_slice();
    match operator {
        // A caret fixes all numbers up to the first that is not zero.
        "^" => version >= wanted && has_same_start(wanted.iter().take_while(|&&number| number == 0).count() + 1),
        "~" => version >= wanted && has_same_start(2),
        ">=" => version >= wanted,
        ">" => version > wanted,
        "<=" => version <= wanted,
        "<" => version < wanted,
        _ => version == wanted,
    }
}

/// Gives 1 and 2 for `1.2.x`, and 1, 2 and 3 for `1.2.3-beta.4`.
fn numbers(version: &str) -> Vec<u64> {
    let release = version.split(['-', '+']).next().unwrap_or_default();
    release.split('.').map_while(|number| number.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_read_as_npm_reads_them() {
        for range in ["*", "", "latest", "^1.0.0", "~1.2.0", "1.x", "1.2.3", ">=1 <2", "^0.9 || ^1"] {
            assert!(satisfies("1.2.3", range), "{range}");
        }
        for range in ["^2.0.0", "^1.3.0", "~1.1.0", "1.2.2", "<1", "^0.9"] {
            assert!(!satisfies("1.2.3", range), "{range}");
        }
        assert!(!satisfies("0.3.0", "^0.2.0"));
    }
}
