"""The CMU clips that `mocap data` downloads, each pinned to a commit of a public mirror."""

from typing import NamedTuple


class Clip(NamedTuple):
    name: str
    path: str
    """Owner, repository, commit and file."""
    size: int
    sha256: str


# A folder, then its files: name, bytes and SHA-256.
_FOLDERS = {
    (
        "JonathanAlderson/BVH-Animation-Software",
        "543bbdd701b450c4a69eb7a374d5fef8daed3d64",
        "MyBVH/animFiles/06",
    ): (
        ("06_02", 548807, "eee115a4d646fe07caa23807d5d42d59d0a9d018f989c67bdc1a294cf0d04812"),
        ("06_03", 402523, "927a5b26d33227f5a0ae9e63af29e8ba9ea108f35cdc8c7b7c6f3b08c810356b"),
        ("06_04", 301900, "eca1e30887a9c5233a00b98a2076d89e1912df0ae07c54f9829c658adce56082"),
        ("06_05", 294472, "b86f267598a970a88014f5c03a63be16cceab159a0d1a86d2330b0dd35c65b91"),
        ("06_06", 308862, "dcceaf3cc365ff4b64ce5cc87b13af1f212384325ae4592a6ba707bf4d799024"),
        ("06_07", 439393, "72bf88c4ba67c7d3076ecd95af61c1fe6d2a461fb0969d71b18fa76dff605000"),
        ("06_08", 263551, "ab4fc21dcac6ba4f313e116248d901a7f61cfe09892b865a0d365eeaeabc4f0d"),
        ("06_09", 233421, "9d775a21a02beda083ceb2911030fa603eed55ea31785a53eca6ca6060d5154a"),
        ("06_10", 847535, "f200ef89a69a795dcb21ef27cd5fdb2aad793b9b62a1b5e6aaf591466f092095"),
        ("06_11", 872198, "c51be61d58998d2f6414206915a8feb81111423a1fe69eb210c33db72ce82808"),
        ("06_12", 929316, "f5741499f6353d99dda378d4b4bce1c19715652860e5e42d236e5e1d4f54114f"),
        ("06_13", 3731996, "84da9e6e6f3094984b65214a8c5aa5143402365779a09401fcb6d8aae93fa33d"),
        ("06_14", 367274, "76d42138b69cbb1d00aa5ec2d8f219943b9290522d4d2c9170db138863bf38cd"),
        ("06_15", 419648, "b0132f43db552d83bbe1eccc2aa2a19fba4f5b473c6e4630e1f2226173c1f31c"),
    ),
    (
        "JonathanAlderson/BVH-Animation-Software",
        "543bbdd701b450c4a69eb7a374d5fef8daed3d64",
        "MyBVH/animFiles/05",
    ): (
        ("05_02", 856244, "e0ed825644ba91538e1931673e24e0b7095c6caffe03cd647bf2df7de6a5e5fc"),
        ("05_07", 907669, "429be7f444178f818903a9f1bbf42f7738a704d667d043ead8a028aa8b5aa6a6"),
        ("05_12", 1035705, "7844dba87ed9f7b09d868af7fb1d6cfed15adbe006ab1a57062c5cc21d883ca7"),
    ),
    (
        "franciscovalentecastro/Mocap-Data-Utilities",
        "25b6ae2cbfe89949b40a3127b74aee6aa0905dfb",
        "sample-mocap-data/Walking/BVH",
    ): (
        ("07_01", 241649, "f8d82ea6ed1aab0cb7d9ee680f476b65471e2322e1da84add8a8527a2cb0b9a2"),
        ("35_01", 270282, "91d947f840845d00054dd331cb7e5c6a0195ee56406dc43273dbdc26467bc066"),
        ("35_17", 129702, "50c6469efea1edbba0f7acd46b1fa72e0b74b78e1698aa1b441990bd2a78d730"),
    ),
    (
        "JonathanAlderson/BVH-Animation-Software",
        "7683af146b2c9b2dee83ae28785dd1d797172832",
        "MyBVH/animFiles/09",
    ): (
        ("09_01", 116013, "90641ccca814b9d8d59f63576a548bb5612477364462d142a9f741268fbe3b78"),
        ("09_12", 1439791, "1e1f2d1468fba783cedf4c42a6de60d5113e891a91566b6da1d77c5a1a3a2238"),
    ),
    (
        "Arcadia-Liu/Real-Motion-Capture-Data-to-Cartoon-Motion-Style-Transferring-and-Editing",
        "9e18b776af10b2ffb1826ed03d5a3edaadff9cce",
        "Assets/Plugins/BVHParser/Resources/bvh",
    ): (("13_29", 3445368, "015ed3b8d0381f0c4eeee4d007a9846a04084cd610308562aa9a233213b27cb0"),),
    ("akjava/BVH-Motion-Creator", "fc05cfb750d8edadb5ca94e369b55b9f8d121dfd", "war/bvhs/14"): (
        ("14_08", 1993872, "f7c2847cb17049336e3fb8ba6933f5c88ed817db89be34c21632a5dd9fc41354"),
    ),
    ("AtelierCircle/CMU-MoCap-10-14", "7cdbc42e86b5c1d6ca38486f0b53d913eb2ab058", "10"): (
        ("10_01.daz", 1038219, "195d3ab20a3f2bf8315d832301f9989a73b2d06cc834e636c29a442cbdc786f0"),
        ("10_02.daz", 766360, "efb964524db98ccd8f8e4920b99b51ba7e4545e24f5bd42622d8814e4ea3ed87"),
        ("10_03.daz", 474224, "295a5051780b7d9837d83e2dc270c2a42aa957e712b1c8633fd4cdd75805d43e"),
        ("10_05.daz", 569422, "2cba90c0681309efc698fa15a45cdd3e5d4939e7525c65797b60905563dbe17c"),
        ("10_06.daz", 743332, "e78e81df6fc323e26ca16f35fa1c07b95476115fa4cbea9fd01c7491f97c4e71"),
    ),
    ("AtelierCircle/CMU-MoCap-10-14", "7cdbc42e86b5c1d6ca38486f0b53d913eb2ab058", "13"): (
        ("13_18.daz", 3849640, "f4d19fab242331966a25f2f26a7678af07ff0e429d07e5a0d55a05f027352c40"),
        ("13_11.daz", 542184, "323c0063e036aea06fdc06e1f2fd4e8b9c8ce9589f6a29beb227cc6a1bf718c7"),
    ),
}

CLIPS = tuple(
    Clip(f"{name}.bvh", "/".join([*folder, f"{name.removesuffix('.daz')}.bvh"]), size, sha256)
    for folder, files in _FOLDERS.items()
    for name, size, sha256 in files
)
