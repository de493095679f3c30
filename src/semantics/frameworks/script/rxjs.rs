//! Knows RxJS, as far as a project's types flow through `pipe` and `subscribe`.

use crate::semantics::frameworks::reading::Hooks;
use crate::semantics::frameworks::{Framework, Stub};

pub static RXJS: Framework = Framework {
    stub: Some(Stub::new(include_str!("rxjs.stub"))),
    hooks: Hooks { takes_tuple: "combineLatest forkJoin", ..Hooks::NONE },
    ..Framework::new("RxJS", "rxjs", "rxjs")
};
