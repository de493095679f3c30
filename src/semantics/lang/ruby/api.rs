//! Says which changes break the users of Ruby code.

use super::compatibility::COMPATIBILITY;
use super::excuses::EXCUSES;
use crate::base::text::whole_words;
use crate::semantics::lang::usage::Usage;
use crate::semantics::lang::{Api, SurfaceRules};

pub static API: Api = Api {
    compatibility: COMPATIBILITY,
    surface: SURFACE,
    wraps_namesake: Some(|line| {
        whole_words(line, "super").next().is_some()
            || ["read_attribute", "write_attribute", "self[", ".find_by_"].iter().any(|call| line.contains(call))
    }),
    usage: Usage { excuses: EXCUSES, ..Usage::OF_CLASSES },
    ..Api::DEFAULT
};

const SURFACE: SurfaceRules = SurfaceRules {
    // A Rails application keeps its code in these folders, and a gem keeps its own in `lib`.
    is_public_file: |path| {
        !["app/", "bin/", "config/", "db/", "exe/", "lib/tasks/"].iter().any(|top| path.starts_with(top))
    },
    members_hide_inherited: true,
    internal_tag: Some("@api private"),
    universal_methods: "to_s inspect hash eql? ==",
    // Any file can open a class again.
    is_part: |one, other| one.id.qualified() == other.id.qualified(),
    ..SurfaceRules::UNLISTED
};
