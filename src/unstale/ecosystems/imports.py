"""The names under which a package is imported, as far as its own name tells."""

import re

from unstale.ecosystems.package import Ecosystem, Package

_UNLIKE_THEIR_NAMES = {
    "apache-airflow": "airflow",
    "argon2-cffi": "argon2",
    "attrs": "attr",
    "beautifulsoup4": "bs4",
    "biopython": "Bio",
    "django-cors-headers": "corsheaders",
    "django-filter": "django_filters",
    "djangorestframework": "rest_framework",
    "djangorestframework-simplejwt": "rest_framework_simplejwt",
    "dnspython": "dns",
    "factory-boy": "factory",
    "faiss-cpu": "faiss",
    "gitpython": "git",
    "google-api-core": "google.api_core",
    "google-api-python-client": "googleapiclient",
    "google-auth": "google.oauth2",
    "grpcio": "grpc",
    "imbalanced-learn": "imblearn",
    "ipython": "IPython",
    "matplotlib": "mpl_toolkits",
    "mysql-connector-python": "mysql",
    "mysqlclient": "MySQLdb",
    "newspaper3k": "newspaper",
    "opencv-contrib-python": "cv2",
    "opencv-python": "cv2",
    "opencv-python-headless": "cv2",
    "opensearch-py": "opensearchpy",
    "pdfminer-six": "pdfminer",
    "pillow": "PIL",
    "progressbar2": "progressbar",
    "protobuf": "google",
    "pycryptodome": "Crypto",
    "pycryptodomex": "Cryptodome",
    "pymongo": "bson gridfs",
    "pymupdf": "fitz",
    "pyopenssl": "OpenSSL",
    "pytelegrambotapi": "telebot",
    "python-telegram-bot": "telegram",
    "pywavelets": "pywt",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
    "setuptools": "pkg_resources",
    "snowflake-connector-python": "snowflake",
    "strawberry-graphql": "strawberry",
    "tortoise-orm": "tortoise",
    "umap-learn": "umap",
}
_PACKAGING_WORDS = r"^(?:django|py|python)-|(?:-python)?-(?:client|sdk|core|api|lib|cpu)$"


def likely_imports(package: Package) -> tuple[str, ...]:
    """Guesses, the surest first. A surface's roots settle it."""
    name = package.name
    if package.ecosystem == "npm":
        return (name,)
    bare = name.removeprefix("python-").removesuffix("-binary").removesuffix("-python").removesuffix("-py")
    guesses = [
        name,
        *_UNLIKE_THEIR_NAMES.get(name, "").split(),
        bare,
        bare.removeprefix("py") if "-" not in bare else None,
    ]
    # Namespace packages: google-cloud-storage is imported as google.cloud.storage.
    guesses += [name.replace("-", ".")] if "-" in name else []
    return tuple(dict.fromkeys(guess.replace("-", "_") for guess in guesses if guess))


def possible_import(package: Package) -> str:
    """A looser guess, for an import that no other package accounts for: `pinecone` for pinecone-client."""
    return re.sub(_PACKAGING_WORDS, "", package.name).replace("-", "_")


def import_root(ecosystem: Ecosystem, module: str) -> str:
    if ecosystem == "pypi":
        return module.partition(".")[0]
    return "/".join(module.split("/")[: 2 if module.startswith("@") else 1])


def is_within(module: str, outer: str) -> bool:
    return module == outer or module.startswith((f"{outer}.", f"{outer}/"))
