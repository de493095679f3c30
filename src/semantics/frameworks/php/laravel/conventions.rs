//! Says which symbols Laravel and Livewire load or call although no code names them.

use crate::base::kinds::Kind;
use crate::semantics::frameworks::{Declared, is_among};

/// The classes in these folders are discovered, or are named by a string that is made from their names.
const DISCOVERED: [&str; 13] = [
    "/Console/",
    "/Listeners/",
    "/Policies/",
    "/Providers/",
    "/View/Components/",
    "/Livewire/",
    "/Nova/",
    "/Filament/",
    "/Exceptions/Handler",
    "/Http/Kernel",
    "database/migrations/",
    "database/factories/",
    "database/seed",
];
/// Each public method of a class in these folders can be called by its name.
const CALLED_BY_NAME: [&str; 4] = ["/Policies/", "/Observers/", "/Livewire/", "/View/Components/"];
/// The methods that are looked for on jobs, middleware, requests, mails, events, exceptions and the like.
const HOOKS: &str = "after attachments attributes authorize backoff boot broadcastAs broadcastOn broadcastQueue \
    broadcastWhen broadcastWith build compose configure content definition displayName down envelope failed handle \
    headers messages middleware mount passedValidation prepareForValidation provides register render report \
    retryUntil rules run shouldQueue shouldSend subscribe tags terminate toArray toResponse tries uniqueFor uniqueId \
    up via viaConnection viaQueue viaQueues withValidator";

pub fn calls(symbol: &Declared) -> bool {
    let is_in = |folders: &[&str]| folders.iter().any(|folder| symbol.path.contains(folder));
    if !symbol.file.contains("Illuminate\\") && !symbol.file.contains("namespace App\\") {
        return symbol.file.contains("use Livewire\\");
    }
    if symbol.kind != Kind::Method {
        return is_in(&DISCOVERED);
    }
    let header = symbol.code.split("function ").next().unwrap_or_default();
    // A channel is given a notification by `toMail`, and asks where to send it by `routeNotificationForMail`.
    let is_for_channel = symbol.name.starts_with("routeNotificationFor")
        || (symbol.name.starts_with("to") && symbol.path.contains("/Notifications/"));
    let is_listener = symbol.name.starts_with("handle") && symbol.path.contains("/Listeners/");
    is_among(HOOKS, symbol.name)
        || is_for_channel
        || is_listener
        || (is_in(&CALLED_BY_NAME) && !header.contains("private"))
}
