//! Says where the public surface of Java and Kotlin code ends, and what stands in for a member that is gone.

use crate::base::error::Result;
use crate::base::kinds::{Ecosystem, Kind};
use crate::semantics::lang::compat::header::Header;
use crate::semantics::lang::compat::{Codebase, Declared};
use crate::semantics::lang::{SurfaceRules, has_modifier};

/// The annotations with which Lombok writes members.
const LOMBOK: [&str; 10] = [
    "Getter",
    "Setter",
    "Data",
    "Value",
    "Builder",
    "SuperBuilder",
    "With",
    "NoArgsConstructor",
    "AllArgsConstructor",
    "RequiredArgsConstructor",
];

pub const JAVA: SurfaceRules = SurfaceRules {
    is_hidden: is_marked_internal,
    universal_methods: "toString equals hashCode finalize",
    supplies,
    ..SurfaceRules::of(Ecosystem::Maven)
};

pub const KOTLIN: SurfaceRules =
    SurfaceRules { is_extensible: |class| has_modifier(class, &["open", "abstract"]), ..JAVA };

/// The last name of each annotation: `Internal` for `@ApiStatus.Internal`.
fn annotations(symbol: &Declared) -> impl Iterator<Item = &str> {
    symbol.decorators.iter().filter_map(|written| written.split('(').next()?.rsplit(['.', '@', ':']).next())
}

fn is_marked_internal(symbol: &Declared) -> bool {
    let is_internal = |name: &str| name == "Internal" || (name.starts_with("Internal") && name.ends_with("Api"));
    annotations(symbol).any(|name| is_internal(name) || matches!(name, "RestrictTo" | "VisibleForTesting"))
}

/// Whether a record, a Kotlin property or Lombok gives the class a constructor or an accessor.
fn supplies(member: &Declared, class: &Declared, head: &dyn Codebase) -> Result<bool> {
    let has_lombok = |symbol: &Declared| annotations(symbol).any(|name| LOMBOK.contains(&name));
    let is_record = has_modifier(class, &["record"]);
    if member.kind == Kind::Constructor {
        return Ok(has_lombok(class) || (is_record && Header::of(class).parameters().len() == member.params.len()));
    }
    if member.kind != Kind::Method {
        return Ok(false);
    }
    if matches!(member.name.as_str(), "builder" | "toBuilder") {
        return Ok(annotations(class).any(|name| name.ends_with("Builder")));
    }
    let mut field_names = vec![member.name.clone()];
    for prefix in ["get", "set", "is", "with"] {
        let mut letters = member.name.strip_prefix(prefix).unwrap_or_default().chars();
        field_names.extend(letters.next().map(|first| first.to_lowercase().chain(letters).collect::<String>()));
    }
    let has_properties = class.api.has_extension_functions;
    for name in &field_names {
        for field in head.members_named(class, name)?.iter().filter(|field| field.kind == Kind::Field) {
            let has_accessors = (has_properties && field.is_exported) || has_lombok(class) || has_lombok(field);
            if has_accessors || (is_record && *name == member.name && member.params.is_empty()) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
