//! Knows what Android and JUnit load or call though no code names it.

use crate::base::kinds::Kind;
use crate::base::text::whole_words;
use crate::semantics::frameworks::{Declared, Framework, is_among};

pub static ANDROID: Framework = Framework {
    calls: is_called_by_android,
    ..Framework::new("android", "android androidx", "androidx com.android.application com.android.library")
};

pub static JUNIT: Framework =
    Framework { calls: is_called_by_junit, ..Framework::new("junit", "org.junit junit.framework", "junit org.junit") };

/// How the names of the bases end whose subclasses a manifest, a layout or a navigation graph names.
const ANDROID_BASES: &str =
    "Activity Fragment Service Receiver Provider Application Worker View Layout Preference Behavior Initializer";

fn is_called_by_android(symbol: &Declared) -> bool {
    let header = symbol.code.split('{').next().unwrap_or_default();
    match symbol.kind {
        Kind::Class => {
            let bases = header.split_once(symbol.name).map_or("", |(_, rest)| rest);
            let mut words = bases.split(|letter: char| !letter.is_alphanumeric());
            words.any(|word| ANDROID_BASES.split(' ').any(|ending| word.ends_with(ending)))
        }
        Kind::Constructor => header.contains("AttributeSet") || header.contains("WorkerParameters"),
        // A layout's `android:onClick` names a method that takes just the view.
        Kind::Method => !header.contains(',') && (header.contains("(View ") || header.contains(": View)")),
        _ => symbol.name == "CREATOR",
    }
}

/// JUnit 3 goes by names, and `@MethodSource` names a factory in a string or by the name of its test.
fn is_called_by_junit(symbol: &Declared) -> bool {
    let is_of_test_case = symbol.name.starts_with("test") || is_among("setUp tearDown suite", symbol.name);
    let names_factory = |line: &str| line.contains("Source") && whole_words(line, symbol.name).next().is_some();
    let is_factory = || symbol.code.contains("Arguments") || symbol.file.lines().any(names_factory);
    (is_of_test_case && symbol.file.contains("TestCase")) || (symbol.file.contains("@MethodSource") && is_factory())
}
