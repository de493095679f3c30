//! Turns a URL or the name of a folder into a client of that storage.
//!
//! Invariant: the name by which a remote is shown holds no user, password or query. An error of the storage's library
//! is never kept as a cause, since it may hold the whole URL.

use std::convert::identity;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::http::HttpBuilder;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreScheme, RetryConfig};
use tokio::runtime::{self, Runtime};
use url::{Position, Url};

use super::Remote;
use crate::base::error::{Cause, Error, Result};
use crate::store::Store;

const FORMS: &str = "give a folder, s3://BUCKET/PATH, gs://BUCKET/PATH, az://CONTAINER/PATH or an http(s) URL";
const RETRIES: usize = 5;
const RETRY_TIMEOUT: Duration = Duration::from_secs(180);
/// The time allowed for one shard. The usual 30 s is too little for sixteen at once on a slow line.
const TIMEOUT: &str = "120s";

enum Location {
    Folder(PathBuf),
    Url(Url),
}

impl Location {
    fn parse(given: &str) -> Result<Self> {
        if given.is_empty() {
            return Err(unusable("it is empty"));
        }
        if !given.contains("://") {
            return Ok(Self::Folder(given.into()));
        }
        let url = Url::parse(given).map_err(|cause| unusable(cause).caused_by(cause))?;
        if url.scheme() == "file" {
            return url.to_file_path().map(Self::Folder).map_err(|()| unusable(&url));
        }
        Ok(Self::Url(url))
    }
}

impl Remote {
    /// A folder that does not exist is made only `for_writing`.
    pub fn connect(given: &str, for_writing: bool) -> Result<Self> {
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|cause| Error::system(format!("cannot start threads: {cause}")).caused_by(cause))?;
        match Location::parse(given)? {
            Location::Folder(folder) => {
                if for_writing {
                    create_folder(&folder)?;
                }
                Self::of_folder(folder, runtime)
            }
            Location::Url(url) => {
                let shown = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath]);
                let (scheme, prefix) = ObjectStoreScheme::parse(&url).map_err(|_| unusable(&shown))?;
                let is_http = scheme == ObjectStoreScheme::Http;
                if for_writing && is_http {
                    return Err(read_only(&shown));
                }
                // The HTTP client has the path in its base URL.
                let prefix = if is_http { Default::default() } else { prefix };
                let objects = Arc::new(PrefixStore::new(client(&url, scheme, &shown)?, prefix));
                Ok(Self { objects, shown, secrets: secrets_of(&url), is_http, runtime, _lock: None })
            }
        }
    }

    fn of_folder(folder: PathBuf, runtime: Runtime) -> Result<Self> {
        fs::read_dir(&folder).map_err(|cause| unopened(&folder, cause))?;
        let files = LocalFileSystem::new_with_prefix(&folder).map_err(|cause| unopened(&folder, cause))?;
        Ok(Self {
            objects: Arc::new(files.with_fsync(true)),
            shown: folder.display().to_string(),
            secrets: Vec::new(),
            is_http: false,
            runtime,
            _lock: Store::at(folder).hold(),
        })
    }
}

/// Makes the folder with its lock file, so that a push can keep `gc` out.
fn create_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| unopened(folder, cause))?;
    Store::at(folder.to_owned()).lock_file().map_err(|cause| unopened(folder, cause))?;
    Ok(())
}

/// The password and the query, which may be a signed token.
fn secrets_of(url: &Url) -> Vec<String> {
    [url.password(), url.query()].iter().filter_map(|part| part.map(str::to_owned)).collect()
}

fn client(url: &Url, scheme: ObjectStoreScheme, shown: &str) -> Result<Box<dyn ObjectStore>> {
    let retry = RetryConfig { max_retries: RETRIES, retry_timeout: RETRY_TIMEOUT, ..Default::default() };
    // The builders have the same methods, but no trait in common.
    macro_rules! build {
        ($builder:expr, $client_key:expr) => {{
            let client = $builder
                // Plain HTTP is used only where the URL or an endpoint variable spells it out.
                .with_config($client_key(ClientConfigKey::AllowHttp), "true")
                .with_config($client_key(ClientConfigKey::Timeout), TIMEOUT)
                .with_url(url.as_str())
                .with_retry(retry)
                .build()
                .map_err(unusable)?;
            Ok(Box::new(client))
        }};
    }
    match scheme {
        ObjectStoreScheme::AmazonS3 => build!(AmazonS3Builder::from_env(), AmazonS3ConfigKey::Client),
        ObjectStoreScheme::GoogleCloudStorage => build!(GoogleCloudStorageBuilder::from_env(), GoogleConfigKey::Client),
        ObjectStoreScheme::MicrosoftAzure => build!(MicrosoftAzureBuilder::from_env(), AzureConfigKey::Client),
        ObjectStoreScheme::Http => build!(HttpBuilder::new(), identity),
        _ => Err(unusable(shown)),
    }
}

fn unusable(why: impl Display) -> Error {
    Error::usage(format!("the remote is not usable: {why}")).hint(FORMS)
}

fn unopened(folder: &Path, cause: impl Into<Cause>) -> Error {
    Error::file("open the remote", folder, cause).hint(FORMS)
}

fn read_only(shown: &str) -> Error {
    Error::usage(format!("cannot push to {shown}: HTTP is read-only"))
        .hint("push to the folder or bucket that it serves; for S3 elsewhere, set AWS_ENDPOINT_URL and use s3://")
}
