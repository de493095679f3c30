//! Knows the modules that come with Python, and which modules a distribution brings.
//!
//! A distribution is what a manifest names, such as `PyYAML`. Nothing but the installed files says that its module is
//! `yaml`, so that comes from a table, or else from the ways in which such names are usually formed.
//!
//! Invariant: names are compared as [`normalize`] gives them.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// The standard modules of any Python 3, and those of Python 2 that compatible code still asks for.
const STANDARD: &str = "BaseHTTPServer ConfigParser Cookie HTMLParser Queue SimpleHTTPServer SocketServer \
    StringIO Tkinter __builtin__ __future__ __main__ _abc _aix_support _ast _asyncio _bisect _blake2 _bootsubprocess \
    _bz2 _codecs _codecs_cn _codecs_hk _codecs_iso2022 _codecs_jp _codecs_kr _codecs_tw _collections \
    _collections_abc _colorize _compat_pickle _compression _contextvars _crypt _csv _ctypes _curses _curses_panel \
    _datetime _dbm _decimal _elementtree _frozen_importlib _frozen_importlib_external _functools _gdbm _hashlib \
    _heapq _imp _interpreters _io _json _locale _lsprof _lzma _markupbase _md5 _msi _multibytecodec _multiprocessing \
    _opcode _operator _osx_support _overlapped _pickle _posixshmem _posixsubprocess _py_abc _pydatetime _pydecimal \
    _pyio _pyrepl _queue _random _scproxy _sha1 _sha2 _sha256 _sha3 _sha512 _signal _sitebuiltins _socket _sqlite3 \
    _sre _ssl _stat _statistics _string _strptime _struct _symtable _thread _threading_local _tkinter _tokenize \
    _tracemalloc _typeshed _typing _uuid _warnings _weakref _weakrefset _winapi _winreg _zoneinfo _zstd abc aifc \
    annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect \
    builtins bz2 cPickle cProfile cStringIO calendar cgi cgitb chunk cmath cmd code codecs codeop collections \
    colorsys compileall compression concurrent configparser contextlib contextvars cookielib copy copy_reg copyreg \
    crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip \
    enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass \
    gettext glob graphlib grp gzip hashlib heapq hmac html htmlentitydefs http httplib idlelib imaplib imghdr imp \
    importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap \
    marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path \
    numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib \
    poplib posix posixpath pprint profile profiling pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue \
    quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil \
    signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat \
    statistics string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib \
    tempfile termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc \
    tty turtle turtledemo types typing unicodedata unittest urllib urllib2 urlparse uu uuid venv warnings wave \
    weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc xmlrpclib zipapp zipfile zipimport zlib zoneinfo";

/// Each entry is a distribution, and a module of another name that it brings.
const MODULES_OF_OTHER_NAMES: &str = "absl_py:absl apache_airflow:airflow argon2_cffi:argon2 attrs:attr \
    beautifulsoup4:bs4 biopython:bio django_cors_headers:corsheaders django_filter:django_filters \
    djangorestframework:rest_framework djangorestframework_simplejwt:rest_framework_simplejwt \
    djangorestframework_api_key:rest_framework_api_key django_oauth_toolkit:oauth2_provider \
    django_model_utils:model_utils dnspython:dns factory_boy:factory faiss_cpu:faiss faiss_gpu:faiss gitpython:git \
    googleapis_common_protos:google_rpc googleapis_common_protos:google_api googleapis_common_protos:google_type \
    google_api_python_client:googleapiclient google_auth:google_oauth2 grpcio:grpc grpcio_tools:grpc_tools \
    grpcio_status:grpc_status grpcio_health_checking:grpc_health grpcio_reflection:grpc_reflection \
    matplotlib:mpl_toolkits matplotlib:pylab mysqlclient:mysqldb mysql_connector_python:mysql newspaper3k:newspaper \
    opencv_python:cv2 opencv_python_headless:cv2 opencv_contrib_python:cv2 opencv:cv2 opensearch_py:opensearchpy \
    pdfminer_six:pdfminer pillow:pil protobuf:google_protobuf proto_plus:proto psycopg2_binary:psycopg2 \
    pycairo:cairo pycryptodome:crypto pycrypto:crypto pycryptodomex:cryptodome pygithub:github pygobject:gi \
    pyjwt:jwt pymongo:bson pymongo:gridfs pymupdf:fitz pynacl:nacl pyopengl:opengl pyopenssl:openssl pyserial:serial \
    pysocks:socks pytelegrambotapi:telebot pytest:_pytest python_dateutil:dateutil python_dotenv:dotenv \
    python_telegram_bot:telegram pytorch:torch pyusb:usb pywavelets:pywt pywin32:win32api pywin32:win32com \
    pywin32:win32con pywin32:win32gui pywin32:pythoncom pywin32:pywintypes pyyaml:yaml pyzmq:zmq \
    scikit_image:skimage scikit_learn:sklearn scikit_optimize:skopt setuptools:pkg_resources \
    social_auth_core:social_core social_auth_app_django:social_django websocket_client:websocket wxpython:wx";

/// What a distribution's name often has before that of its module, as in `python-slugify` and `django-storages`.
const PREFIXES: [&str; 8] = ["python_", "python3_", "py_", "py", "django_", "pytest_", "apache_", "types_"];

pub fn is_standard(top_name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| STANDARD.split(' ').collect());
    NAMES.contains(top_name)
}

/// Gives `ruamel_yaml` for `ruamel.yaml`, `Ruamel-YAML` and `ruamel/yaml`.
pub fn normalize(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace(['-', '.', '/'], "_")
}

/// The modules that some distributions bring.
#[derive(Default)]
pub struct Provided {
    known: FxHashSet<String>,
    /// The names that the modules may have, to judge by those of the distributions.
    likely: FxHashSet<String>,
}

impl Provided {
    pub fn add(&mut self, distribution: &str) {
        if !self.known.insert(distribution.to_owned()) {
            return;
        }
        for entry in MODULES_OF_OTHER_NAMES.split(' ') {
            if let Some(module) = entry.strip_prefix(distribution).and_then(|rest| rest.strip_prefix(':')) {
                self.known.insert(module.to_owned());
            }
        }
        let without_prefixes = PREFIXES.iter().filter_map(|prefix| distribution.strip_prefix(prefix));
        for name in without_prefixes.chain([distribution]) {
            self.likely.insert(name.replace('_', ""));
            // The last words often name a variant, as in `discord.py` and `llama-cpp-python`.
            for (end, _) in name.match_indices('_') {
                self.likely.insert(name[..end].replace('_', ""));
            }
        }
    }

    /// Whether `module`, or a package around it, is known to be brought by one of the distributions.
    pub fn surely_has(&self, module: &str) -> bool {
        let normalized = normalize(module);
        let mut package_ends = module.match_indices(['.', '/']).map(|(end, _)| end).chain([normalized.len()]);
        package_ends.any(|end| normalized.get(..end).is_some_and(|package| self.known.contains(package)))
    }

    pub fn may_have(&self, top_name: &str) -> bool {
        self.likely.contains(&normalize(top_name).replace('_', ""))
    }
}
