//! A URL or folder → a client of that storage.

use std::sync::Arc;
use std::time::Duration;

use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::azure::{AzureConfigKey, MicrosoftAzureBuilder};
use object_store::gcp::{GoogleCloudStorageBuilder, GoogleConfigKey};
use object_store::http::HttpBuilder;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore, ObjectStoreScheme, RetryConfig};
use url::Url;

use super::Remote;
use crate::base::error::{Error, Result};
use crate::store::Store;

const FORMS: &str = "give a folder, s3://BUCKET/PATH, gs://BUCKET/PATH, az://CONTAINER/PATH or an http(s) URL";
const RETRIES: usize = 5;
/// For one shard. The usual 30 s is too little for sixteen at once on a slow line.
const TIMEOUT: &str = "120s";

impl Remote {
    /// A folder is made only `for_writing`.
    pub fn connect(given: &str, for_writing: bool) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| Error::new(format!("cannot start threads: {cause}")))?;
        let unusable =
            |cause: &dyn std::fmt::Display| Error::new(format!("the remote is not usable: {cause}")).hint(FORMS);
        let url = given.contains("://").then(|| Url::parse(given)).transpose().map_err(|cause| unusable(&cause))?;
        let folder = match &url {
            None if given.is_empty() => return Err(unusable(&"it is empty")),
            None => Some(given.into()),
            Some(url) => {
                (url.scheme() == "file").then(|| url.to_file_path()).transpose().map_err(|()| unusable(&url))?
            }
        };
        if let Some(folder) = folder {
            let unopened =
                |cause: &dyn std::fmt::Display| Error::file("open the remote", &folder, cause.to_string()).hint(FORMS);
            let store = Store::at(folder.clone());
            let lock = || std::fs::create_dir_all(&folder).and_then(|()| store.lock_file());
            for_writing.then(lock).transpose().map_err(|cause| unopened(&cause))?;
            std::fs::read_dir(&folder).map_err(|cause| unopened(&cause))?;
            let files = LocalFileSystem::new_with_prefix(&folder).map_err(|cause| unopened(&cause))?.with_fsync(true);
            let (shown, hidden) = (folder.display().to_string(), Vec::new());
            return Ok(Self { objects: Arc::new(files), shown, hidden, is_http: false, runtime, _lock: store.hold() });
        }

        let url = url.expect("anything else is a folder");
        let shown = format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath]);
        let hidden = [url.password(), url.query()].into_iter().flatten().map(str::to_owned).collect();
        let (scheme, prefix) = ObjectStoreScheme::parse(&url).map_err(|_| unusable(&shown))?;
        let is_http = scheme == ObjectStoreScheme::Http;
        if for_writing && is_http {
            return Err(Error::new(format!("cannot push to {shown}: HTTP is read-only")).hint(
                "push to the folder or bucket that it serves; for S3 elsewhere, set AWS_ENDPOINT_URL and use s3://",
            ));
        }
        let objects = client(&url, scheme).ok_or_else(|| unusable(&shown))?.map_err(|cause| unusable(&cause))?;
        // The HTTP client has the path in its base URL.
        let objects = Arc::new(PrefixStore::new(objects, if is_http { Default::default() } else { prefix }));
        Ok(Self { objects, shown, hidden, is_http, runtime, _lock: None })
    }
}

fn client(url: &Url, scheme: ObjectStoreScheme) -> Option<object_store::Result<Box<dyn ObjectStore>>> {
    let retry = RetryConfig { max_retries: RETRIES, retry_timeout: Duration::from_secs(180), ..Default::default() };
    macro_rules! build {
        ($builder:expr, $key:expr) => {{
            // Plain HTTP is used only where the URL or an endpoint variable spells it out.
            let builder = $builder.with_config($key(ClientConfigKey::AllowHttp), "true");
            let builder = builder.with_config($key(ClientConfigKey::Timeout), TIMEOUT);
            Some(builder.with_url(url.as_str()).with_retry(retry).build().map(|client| Box::new(client) as _))
        }};
    }
    match scheme {
        ObjectStoreScheme::AmazonS3 => build!(AmazonS3Builder::from_env(), AmazonS3ConfigKey::Client),
        ObjectStoreScheme::GoogleCloudStorage => build!(GoogleCloudStorageBuilder::from_env(), GoogleConfigKey::Client),
        ObjectStoreScheme::MicrosoftAzure => build!(MicrosoftAzureBuilder::from_env(), AzureConfigKey::Client),
        ObjectStoreScheme::Http => build!(HttpBuilder::new(), std::convert::identity),
        _ => None,
    }
}
