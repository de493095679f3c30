//! Knows .NET's dependency injection: what a provider gives, and what a registration builds.

use super::syntax::Call;
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::facts::ExprId;
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};
use crate::semantics::frameworks::{Framework, Stub, is_among};

pub static INJECTION: Framework = Framework {
    is_ambient: true,
    stub: Some(Stub { globals: "IOptions`1 IOptionsSnapshot`1 IOptionsMonitor`1", ..Stub::new(OPTIONS) }),
    hooks: Hooks { call, ..Hooks::NONE },
    calls: |symbol| {
        symbol.kind == Kind::Method && symbol.owner.contains("Startup") && symbol.name.starts_with("Configure")
    },
    ..Framework::new("dotnet-injection", "Microsoft.Extensions", "Microsoft.Extensions.DependencyInjection")
};

const OPTIONS: &str = "interface IOptions<T> { T Value { get; } }
interface IOptionsSnapshot<T> : IOptions<T> { T Get(string name); }
interface IOptionsMonitor<T> { T CurrentValue { get; } T Get(string name); }";

/// What follows `Add` or `TryAdd` in the name of a method that has the container build its last type argument.
const REGISTERED: &str = "Scoped Singleton Transient KeyedScoped KeyedSingleton KeyedTransient HostedService \
    HttpClient DbContext DbContextPool DbContextFactory HttpMessageHandler ExceptionHandler Check";

fn call(host: &mut dyn Host, read: &ReadCall) -> Option<ExprId> {
    if !["Get", "Add", "TryAdd", "Use", "Create"].iter().any(|start| read.name.starts_with(start)) {
        return None;
    }
    let call = Call::of(read.node)?;
    let written = call.type_arguments().last()?;
    match call.name {
        "GetRequiredService" | "GetService" | "GetRequiredKeyedService" | "GetKeyedService" => {
            return Some(host.annotation(written));
        }
        "GetServices" | "GetKeyedServices" => {
            let service = host.annotation(written);
            return Some(host.out().library("IEnumerable`1", vec![service]));
        }
        "Get" if call.receiver.and_then(Call::of).is_some_and(|section| section.name.ends_with("Section")) => {
            return Some(host.annotation(written));
        }
        "CreateInstance" if call.receiver.is_some_and(|class| class.text() == "ActivatorUtilities") => {
            return Some(build(host, call));
        }
        "UseMiddleware" | "UseStartup" => _ = build(host, call),
        name => {
            let what = name.trim_start_matches("Try").trim_start_matches("Add");
            // A lifetime that is passed a function or an instance builds nothing itself.
            let is_lifetime = ["Scoped", "Singleton", "Transient"].iter().any(|lifetime| what.ends_with(lifetime));
            let is_supplied = is_lifetime && call.arguments().count() > usize::from(what.starts_with("Keyed"));
            if is_among(REGISTERED, what) && !is_supplied {
                build(host, call);
            }
        }
    }
    None
}

/// The container supplies the constructor's arguments, so the call that is recorded says nothing of them.
fn build(host: &mut dyn Host, call: Call) -> ExprId {
    let instance = call.type_arguments().last().map(|written| host.annotation(written)).unwrap_or_default();
    let class = host.out().type_of(instance);
    host.out().refer(EdgeKind::Call, class, call.place);
    instance
}
