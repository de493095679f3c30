//! Works out the version that a release needs, by the conventions of its ecosystem.
//!
//! Invariant: only the numbers at the start of a version are read. Whatever follows them marks a version that is not
//! released yet, as `-SNAPSHOT` and `rc1` do, unless it starts with `+` or `.post`.

use schemars::JsonSchema;
use serde::Serialize;
use strum::Display;

use super::kinds::Ecosystem;

/// How far a change moves a version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Bump {
    /// The public surface is as it was.
    Patch,
    /// The public surface has grown.
    Minor,
    /// Users can break.
    Major,
}

struct Version {
    numbers: [u64; 3],
    is_released: bool,
}

impl Version {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches('v');
        let suffix = text.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        let mut parts = text[..text.len() - suffix.len()].trim_end_matches('.').split('.');
        let mut numbers = [0; 3];
        for (number, part) in numbers.iter_mut().zip(&mut parts) {
            *number = part.parse().ok()?;
        }
        Some(Self { numbers, is_released: suffix.is_empty() || suffix.starts_with('+') || suffix.starts_with("post") })
    }

    /// The numbers of the first release after this version that allows for the bump.
    fn after(&self, bump: Bump, ecosystem: Ecosystem) -> [u64; 3] {
        // Where `^0.3.1` takes any `0.3.x`, each number counts as the one before it does after 1.0.
        let has_caret_ranges =
            matches!(ecosystem, Ecosystem::Cargo | Ecosystem::Npm | Ecosystem::Composer | Ecosystem::Pub);
        let position = match (bump, self.numbers) {
            (Bump::Patch, _) => 2,
            (_, [0, 0, _]) | (Bump::Minor, [0, _, _]) if has_caret_ranges => 2,
            (Bump::Minor, _) | (Bump::Major, [0, _, _]) => 1,
            (Bump::Major, _) => 0,
        };
        let mut next = self.numbers;
        let is_under_way = !self.is_released && next[position + 1..].iter().all(|&number| number == 0);
        if !is_under_way {
            next[position] = next[position].saturating_add(1);
            next[position + 1..].fill(0);
        }
        next
    }
}

/// The lowest version that allows for a bump from `base`, if that can be told.
pub fn next(base: Option<&str>, bump: Bump, ecosystem: Ecosystem) -> Option<String> {
    let [major, minor, patch] = Version::parse(base?)?.after(bump, ecosystem);
    // A Go module says only its major version. The rest is in a tag.
    if ecosystem == Ecosystem::Go && bump != Bump::Major {
        return None;
    }
    Some(format!("{major}.{minor}.{patch}"))
}

/// Whether `version` is `wanted` or later, or leads up to it. It is `None` if either is no version.
pub fn reaches(version: &str, wanted: &str) -> Option<bool> {
    Some(Version::parse(version)?.numbers >= Version::parse(wanted)?.numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_version_follows_the_ecosystem() {
        for (base, bump, ecosystem, expected) in [
            ("1.4.2", Bump::Major, Ecosystem::Npm, "2.0.0"),
            ("1.4.2", Bump::Minor, Ecosystem::Cargo, "1.5.0"),
            ("0.4.2", Bump::Major, Ecosystem::Cargo, "0.5.0"),
            ("0.4.2", Bump::Minor, Ecosystem::Cargo, "0.4.3"),
            ("0.0.2", Bump::Major, Ecosystem::Cargo, "0.0.3"),
            ("0.4", Bump::Minor, Ecosystem::Pypi, "0.5.0"),
            ("2.0.0.dev1", Bump::Major, Ecosystem::Pypi, "2.0.0"),
            ("2.1.0-SNAPSHOT", Bump::Minor, Ecosystem::Maven, "2.1.0"),
            ("2.1.0-SNAPSHOT", Bump::Major, Ecosystem::Maven, "3.0.0"),
            ("2", Bump::Major, Ecosystem::Go, "3.0.0"),
        ] {
            assert_eq!(next(Some(base), bump, ecosystem).as_deref(), Some(expected), "{base} {bump}");
        }
        assert_eq!(next(Some("${revision}"), Bump::Major, Ecosystem::Maven), None);
        assert_eq!(reaches("2.0.0-rc.1", "2.0.0"), Some(true));
        assert_eq!(reaches("1.10.0", "2.0.0"), Some(false));
    }
}
