//! Knows what Svelte's stores and runes hold. `templates` reads its markup.

use crate::semantics::frameworks::{Framework, Stub};

pub static SVELTE: Framework = Framework {
    stub: Some(Stub { globals: "$state $derived $bindable", ..Stub::new(include_str!("svelte.stub")) }),
    ..Framework::new("Svelte", "svelte", "svelte")
};
