//! Knows Django.

mod urls;

use crate::semantics::frameworks::{Framework, Routing, Stub};

pub static DJANGO: Framework = Framework {
    // A view can query a model without importing anything of Django's.
    is_ambient: true,
    stub: Some(Stub {
        reads: "get filter get_object_or_404",
        writes: "save",
        ..Stub::new(include_str!("django.stub"))
    }),
    routing: Some(Routing { new_router: |_, _| None, visit: urls::visit }),
    ..Framework::new("django", "django", "django")
};
