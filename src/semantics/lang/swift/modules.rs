//! Says what an imported Swift module is: a target of the repository, a dependency, or a part of the SDK.
//!
//! A `Package.swift` and a `Podfile` are programs. They are not run, so only the names that they spell out are found.
//!
//! Invariant: every file is in one package without a name, whichever target it belongs to.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::published;
use crate::base::kinds::Provenance;
use crate::base::paths;
use crate::semantics::link::{FileId, Layout, Modules, Publication, Target};

const XCODE_PROJECT: &str = "project.pbxproj";

/// The modules that come with the compiler or with Apple's SDKs, separated by spaces.
const SDK_MODULES: &str = "Swift _Concurrency _StringProcessing _Differentiation Builtin Cxx CxxStdlib Distributed \
    Observation RegexBuilder Synchronization Testing XCTest XCUIAutomation Dispatch Foundation FoundationEssentials \
    FoundationInternationalization FoundationNetworking FoundationXML FoundationModels PackageDescription \
    PackagePlugin CompilerPluginSupport XcodeProjectPlugin PlaygroundSupport DeveloperToolsSupport Darwin Glibc Musl \
    Android Bionic WASILibc WinSDK CRT MSVCRT ucrt ObjectiveC MachO os OSLog simd System SQLite3 zlib CommonCrypto XPC \
    ARKit AVFAudio AVFoundation AVKit AVRouting Accelerate Accessibility AccessorySetupKit Accounts ActivityKit \
    AdServices AdSupport AddressBook AlarmKit AppClip AppIntents AppKit AppTrackingTransparency AppleArchive \
    ApplicationServices AudioToolbox AudioUnit AuthenticationServices BackgroundAssets BackgroundTasks CFNetwork \
    CallKit CarPlay Carbon Charts ClassKit ClockKit CloudKit Cocoa Combine Compression CompositorServices Contacts \
    ContactsUI CoreAudio CoreAudioKit CoreAudioTypes CoreBluetooth CoreData CoreFoundation CoreGraphics CoreHaptics \
    CoreImage CoreLocation CoreLocationUI CoreMIDI CoreML CoreMedia CoreMotion CoreNFC CoreServices CoreSpotlight \
    CoreTelephony CoreText CoreTransferable CoreVideo CoreWLAN CreateML CryptoKit CryptoTokenKit DeviceActivity \
    DeviceCheck DiskArbitration EndpointSecurity EventKit EventKitUI ExtensionFoundation ExtensionKit \
    ExternalAccessory FamilyControls FileProvider FileProviderUI FinanceKit FinderSync GLKit GameController GameKit \
    GameplayKit GroupActivities HealthKit HealthKitUI HomeKit Hypervisor IOBluetooth IOKit IOSurface ImageCaptureCore \
    ImageIO ImagePlayground InputMethodKit Intents IntentsUI JavaScriptCore LinkPresentation LocalAuthentication \
    MailKit ManagedSettings MapKit MediaAccessibility MediaPlayer MessageUI Messages Metal MetalFX MetalKit \
    MetalPerformanceShaders MetricKit MobileCoreServices ModelIO MultipeerConnectivity MusicKit NaturalLanguage \
    NearbyInteraction Network NetworkExtension NotificationCenter OpenGL OpenGLES PDFKit PassKit PencilKit Photos \
    PhotosUI PushKit Quartz QuartzCore QuickLook QuickLookThumbnailing QuickLookUI RealityKit ReplayKit RoomPlan \
    SafariServices SceneKit ScreenCaptureKit ScreenSaver ScriptingBridge Security SensorKit ServiceManagement \
    SharedWithYou ShazamKit Social SoundAnalysis Spatial Speech SpriteKit StoreKit StoreKitTest SwiftData SwiftUI \
    SwiftUICore Symbols SystemConfiguration SystemExtensions TVServices TVUIKit TabularData TipKit Translation UIKit \
    UniformTypeIdentifiers UserNotifications UserNotificationsUI VideoToolbox Virtualization Vision VisionKit \
    WatchConnectivity WatchKit WeatherKit WebKit WidgetKit WorkoutKit";

pub fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The first group of each of these names a target that is built from the repository's own files.
static TARGETS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r#"\.(?:target|executableTarget|testTarget|macro|systemLibrary)\s*\(\s*name:\s*"([^"]+)""#,
        r#"isa = PBXNativeTarget;[^{}]*?\sname = "?([^";]+)"#,
        r#"\bPRODUCT_(?:MODULE_)?NAME = "?([^";$]+)"#,
    ]
    .map(compile)
});

/// The first group of each of these names a product that the repository depends on.
static PRODUCTS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r#"\.(?:product|byName|binaryTarget)\s*\(\s*name:\s*"([^"]+)""#,
        // A target can name a package's product by a plain string only if that is the package's own name.
        r#"\.package\s*\(\s*(?:name:\s*"|url:\s*"[^"]*/)([^"/]+?)(?:\.git)?/?""#,
        r#"isa = XCSwiftPackageProductDependency;[^{}]*?\sproductName = "?([^";]+)"#,
        r#"(?m)^\s*pod\s+["']([^"'/]+)"#,
    ]
    .map(compile)
});

pub fn is_project_file(file_name: &str) -> bool {
    let is_for_one_version = file_name.starts_with("Package@swift-") && file_name.ends_with(".swift");
    is_for_one_version || matches!(file_name, "Package.swift" | XCODE_PROJECT | "Podfile")
}

/// Says why a manifest cannot be understood. The syntax of a `Package.swift` is checked as that of any source file is.
pub fn check(file_name: &str, text: &str) -> Result<(), String> {
    if text.lines().any(|line| line.starts_with("<<<<<<< ")) {
        return Err("it has the marks of a merge conflict".into());
    }
    if file_name == XCODE_PROJECT && !text.contains("rootObject") {
        return Err("it has no `rootObject`".into());
    }
    Ok(())
}

/// The names of the modules that the manifests know.
struct Declared<'a> {
    project_files: Vec<(&'a str, &'a str)>,
    sources: Vec<(&'a str, FileId)>,
    targets: FxHashSet<String>,
    products: FxHashSet<String>,
}

pub fn find<'a>(layout: &Layout<'a>) -> Box<dyn Modules + 'a> {
    let mut declared = Declared {
        project_files: layout.project_files.clone(),
        sources: layout.paths().collect(),
        targets: FxHashSet::default(),
        products: FxHashSet::default(),
    };
    for (_, text) in &layout.project_files {
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let code = lines.join("\n");
        add_names(&mut declared.targets, &*TARGETS, &code);
        add_names(&mut declared.products, &*PRODUCTS, &code);
    }
    // A manifest can compute its targets, but by convention each has a folder of its name in `Sources`.
    for (path, _) in layout.paths() {
        let folder = paths::folders_above(path).find(|folder| paths::file_name(paths::parent(folder)) == "Sources");
        let name = folder.map(|folder| module_name(paths::file_name(folder)));
        let is_outside = |name: &String| declared.products.contains(name) || is_in_sdk(name);
        if let Some(name) = name.filter(|name| !declared.targets.contains(name) && !is_outside(name)) {
            declared.targets.insert(name);
        }
    }
    Box::new(declared)
}

fn add_names(names: &mut FxHashSet<String>, patterns: &[Regex], code: &str) {
    for pattern in patterns {
        names.extend(pattern.captures_iter(code).map(|found| module_name(&found[1])));
    }
}

/// The module of the target `my-tool` is `my_tool`.
pub fn module_name(target: &str) -> String {
    target.replace(|letter: char| !letter.is_alphanumeric(), "_")
}

fn is_in_sdk(module: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| SDK_MODULES.split_whitespace().collect());
    NAMES.contains(module)
}

impl Modules for Declared<'_> {
    fn import(&self, _from: FileId, module: &str) -> Target {
        if self.targets.contains(module) { Target::Package(module.to_owned()) } else { Target::Outside }
    }

    fn provenance(&self, _from: FileId, module: &str) -> Provenance {
        if self.products.contains(module) {
            Provenance::Dependency
        } else if is_in_sdk(module) {
            Provenance::Standard
        } else {
            Provenance::Unresolved
        }
    }

    /// In `Shop.Cart`, the target's name stands for the one package that all files are in.
    fn root(&self, _from: FileId, name: &str) -> Option<Target> {
        if self.targets.contains(name) { Some(Target::Package(String::new())) } else { None }
    }

    fn publication(&self) -> Publication {
        published::find(&self.project_files, &self.sources)
    }

    fn package(&self, _file: FileId) -> Option<&str> {
        Some("")
    }
}
