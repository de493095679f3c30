//! Knows Provider and Riverpod: the type of the value that a provider gives.
//!
//! The two packages give the same names to different classes, so one stub declares what either has.

use crate::semantics::frameworks::{Framework, Stub};

pub static PROVIDER: Framework = Framework::new("provider", "package:provider", "provider");

pub static RIVERPOD: Framework = Framework {
    stub: Some(Stub {
        globals: "Ref WidgetRef ProviderContainer Provider StateProvider FutureProvider StreamProvider \
            ChangeNotifierProvider NotifierProvider AsyncNotifierProvider StateNotifierProvider AsyncValue Notifier \
            AsyncNotifier StateNotifier ConsumerState Consumer Selector",
        ..Stub::new(include_str!("providers.stub"))
    }),
    ..Framework::new(
        "riverpod",
        "package:riverpod package:flutter_riverpod package:hooks_riverpod package:provider",
        "riverpod flutter_riverpod hooks_riverpod",
    )
};
