//! The bits of constants and of coefficients, lowest power first. Written by `derive.py`.

use super::formula::Table;

/// ln 2 as a sum.
pub const LN_2: Table = Table {
    single: &[
        0x3f317217, 0x3377d1cf,
    ],
    double: &[
        0x3fe62e42fefa39ef, 0x3c7abc9e3b39803f,
    ],
};

/// log₂ e as a sum.
pub const LOG2_E: Table = Table {
    single: &[
        0x3fb8aa3b, 0x32a57060,
    ],
    double: &[
        0x3ff71547652b82fe, 0x3c7777d0ffda0d24,
    ],
};

/// log₂ 10 as a sum.
pub const LOG2_10: Table = Table {
    single: &[
        0x40549a78, 0x33979a37,
    ],
    double: &[
        0x400a934f0979a371, 0x3ca7f2495fb7fa6d,
    ],
};

/// log₁₀ 2 as a sum.
pub const LOG10_2: Table = Table {
    single: &[
        0x3e9a209a, 0x3284fbd0,
    ],
    double: &[
        0x3fd34413509f79fe, 0x3c8e623e2566b02e,
    ],
};

/// log₁₀ e as a sum.
pub const LOG10_E: Table = Table {
    single: &[
        0x3ede5bd9, 0xb22d91af,
    ],
    double: &[
        0x3fdbcb7b1526e50e, 0x3c695355baaafad3,
    ],
};

/// 2/3 as a sum.
pub const TWO_THIRDS: Table = Table {
    single: &[
        0x3f2aaaab, 0xb2aaaaab,
    ],
    double: &[
        0x3fe5555555555555, 0x3c85555555555555,
    ],
};

/// π/2 as a sum.
pub const HALF_PI: Table = Table {
    single: &[
        0x3fc90fdb, 0xb33bbd2e, 0xa6f72ced,
    ],
    double: &[
        0x3ff921fb54442d18, 0x3c91a62633145c07, 0xb91f1976b7ed8fbc,
    ],
};

/// 1/π as a sum.
pub const INVERSE_PI: Table = Table {
    single: &[
        0x3ea2f983, 0x325c9c88,
    ],
    double: &[
        0x3fd45f306dc9c882, 0x3c84a7f09d5f47d5,
    ],
};

/// `2^x = 1 + x P(x)` for `|x| ≤ 0.501`.
pub const EXP2: Table = Table {
    single: &[
        0x3f317218, 0x3e75fdec, 0x3d6357bb, 0x3c1d9855, 0x3aaf85ed, 0x391fcca5,
    ],
    double: &[
        0x3fe62e42fefa39ef, 0x3fcebfbdff82c5a5, 0x3fac6b08d704a11d, 0x3f83b2ab6fb9ff57,
        0x3f55d87fe78a23ce, 0x3f24309130f3288a, 0x3eeffcbfc538f8fd, 0x3eb62bfc6b8db8e0,
        0x3e7b5254b14510fb, 0x3e3e61ce20d16d4d, 0x3dfe9368fa354e48,
    ],
};

/// `e^x - 1 = x + x² P(x)` for `|x| ≤ 0.35`.
pub const EXPM1: Table = Table {
    single: &[
        0x3f000000, 0x3e2aaaaa, 0x3d2aaa76, 0x3c08897f, 0x3ab6a4a6, 0x394f12e0,
    ],
    double: &[
        0x3fe0000000000006, 0x3fc555555555553d, 0x3fa5555555551a78, 0x3f81111111117f6b,
        0x3f56c16c180c673a, 0x3f2a01a017b9c669, 0x3efa019a1f479f11, 0x3ec71de76a0ed723,
        0x3e928a72b945cd22, 0x3e5ae8c31b1c8a92,
    ],
};

/// `2 atanh(x) = 2x + x³ (2/3 + x² P(x²))` for `|x| ≤ 0.172`.
pub const ATANH: Table = Table {
    single: &[
        0x3ecccd02, 0x3e922885, 0x3e6ff165,
    ],
    double: &[
        0x3fd9999999999b55, 0x3fd2492492453d79, 0x3fcc71c7232ad05f, 0x3fc745ce826d8875,
        0x3fc3b1f39e11fe5c, 0x3fc0f78f8f3c4e45, 0x3fc0e822399e2ddd,
    ],
};

/// `sin(x) = x + x³ P(x²)` for `|x| ≤ 0.81`.
pub const SIN: Table = Table {
    single: &[
        0xbe2aaaa1, 0x3c0882fd, 0xb94c6ba1,
    ],
    double: &[
        0xbfc5555555555542, 0x3f8111111110ee0c, 0xbf2a01a019ac7e00, 0x3ec71de345ca9e10,
        0xbe5ae5d8aba83217, 0x3de5d53fbeedc7c4,
    ],
};

/// `cos(x) = 1 + x² P(x²)` for `|x| ≤ 0.81`.
pub const COS: Table = Table {
    single: &[
        0xbf000000, 0x3d2aaaa4, 0xbab60576, 0x37ccc6b3,
    ],
    double: &[
        0xbfe0000000000000, 0x3fa5555555555545, 0xbf56c16c16c143a5, 0x3efa01a019b6278c,
        0xbe927e4f71e27de0, 0x3e21ee94f6a6168a, 0xbda8f5f5454f2cec,
    ],
};

/// `asin(x) = x + x³ P(x²)` for `|x| ≤ 0.5`.
pub const ASIN: Table = Table {
    single: &[
        0x3e2aaae4, 0x3d998123, 0x3d3a3909, 0x3cc65767, 0x3d2c7a30,
    ],
    double: &[
        0x3fc5555555555399, 0x3fb333333336d0c6, 0x3fa6db6db438bf1d, 0x3f9f1c72bdb3836f,
        0x3f96e89fd4d337c6, 0x3f91c6b575742861, 0x3f8c70876a6feda2, 0x3f88e7ce740fc94e,
        0x3f7ae2946e15bc09, 0x3f93e5cdb40af60f, 0xbf9075a90079030d, 0x3fa04975b2137fa3,
    ],
};

/// `atan(x) = x + x³ P(x²)` for `|x| ≤ 1`.
pub const ATAN: Table = Table {
    single: &[
        0xbeaaaa9d, 0x3e4cc880, 0xbe120bbd, 0x3de018bf, 0xbdab84dd, 0x3d6b6f0a, 0xbcfb9173,
        0x3c2ec38d, 0xbae3ee42,
    ],
    double: &[
        0xbfd555555555551d, 0x3fc9999999994b2a, 0xbfc249249235b8dd, 0x3fbc71c7177f1d86,
        0xbfb745d112838a0e, 0x3fb3b1360a94707c, 0xbfb110e21d2aa6f8, 0x3fae1b97f3da4f64,
        0xbfaae55096997cb9, 0x3fa82bb6365a8f4d, 0xbfa5952abd1e9b9e, 0x3fa2b8aa9f506f5c,
        0xbf9e7f86ec5a95eb, 0x3f965cb8622058a2, 0xbf8c2ff51fdfd16c, 0x3f7d14dfd9d85a16,
        0xbf673a83b984ef2f, 0x3f4aac07ebff3d86, 0xbf237417a0ff51ec, 0x3eeaf3c2a9a965cc,
    ],
};

/// `sinh(x) = x + x³ P(x²)` for `|x| ≤ 1`.
pub const SINH: Table = Table {
    single: &[
        0x3e2aaaab, 0x3c088875, 0x39500e11, 0x363b3b8f,
    ],
    double: &[
        0x3fc5555555555556, 0x3f81111111111040, 0x3f2a01a01a0318d3, 0x3ec71de3a4056daa,
        0x3e5ae646b4cd4e38, 0x3de6118dfb2fe615, 0x3d6b52ea7510497d,
    ],
};

/// `tanh(x) = x + x³ P(x²)` for `|x| ≤ 0.625`.
pub const TANH: Table = Table {
    single: &[
        0xbeaaaa99, 0x3e08837f, 0xbd5c1bc0, 0x3ca904af, 0xbbbab3f6,
    ],
    double: &[
        0xbfd55555555554f9, 0x3fc111111110a79d, 0xbfaba1ba1b4d37de, 0x3f9664f4772eeaa0,
        0xbf8226e157319413, 0x3f6d6cf12fb7eabf, 0xbf57d67dd1e84383, 0x3f43361643c7a234,
        0xbf2df32372eccf59, 0x3f14345fb3785c34, 0xbef0d1ca4041bdf4,
    ],
};

/// `erf(x) = x + x P(x²)` for `|x| ≤ 1`.
pub const ERF: Table = Table {
    single: &[
        0x3e0375d1, 0xbec09338, 0x3de70455, 0xbcdace69, 0x3ba114c4, 0xba1371c1,
    ],
    double: &[
        0x3fc06eba8214db68, 0xbfd812746b0379b1, 0x3fbce2f21a04082e, 0xbf9b82ce311eba5f,
        0x3f7565bccf79918c, 0xbf4c02db00a4932e, 0x3f1f9a2b66c1a280, 0xbeef4ca130bd4b37,
        0x3ebb97dc7cd14904, 0xbe85bfb9f8386962, 0x3e4d6d1129df1c7d, 0xbe0aadfed8c5cab7,
    ],
};

/// `erf(1 + x) = 1 - 2^P(x)` for `0 ≤ x ≤ 5`.
pub const ERF_TAIL: Table = Table {
    single: &[
        0xc02ac757, 0xc073a96b, 0xbf9bb623, 0xbd72b43b, 0x3c568f19, 0xbadd2a41,
    ],
    double: &[
        0xc00558eada6637f4, 0xc00e75328fe78b42, 0xbff37627e9b6334a, 0xbfaeb313677c1529,
        0x3f8da5761c2fb6ab, 0xbf67603a0d42c35a, 0x3f366fa93e476054, 0x3f03ed85ccca4c2d,
        0xbf04a51e0833972f, 0x3eeda88c54e91030, 0xbecb65dd9b8c4abd, 0x3e9d3baca3ff3b7e,
        0x3e4221cbdbe061ef, 0xbe548607417746d2, 0x3e331e94711d5707, 0xbe01562d947c3ab7,
        0x3dba91fbe5a86df1,
    ],
};

/// `(1 + 2x) erfcx(x) = 1 + P((x - 4) / (x + 4))`.
pub const ERFCX: Table = Table {
    single: &[
        0x3e6e9646, 0xbe0ef8d5, 0x3c7bfad0, 0x3d8b7610, 0xbdceedf1, 0x3dbffa9c, 0xbd87d45f,
        0x3d1821a0, 0xbc84e7ac, 0x3ba6819e, 0xba3b4934, 0xb9821787, 0x38f2eeb7,
    ],
    double: &[
        0x3fcdd2c8b74febf8, 0xbfc1df1ad154a287, 0x3f8f7f5df66fbf92, 0x3fb16ecefcfa4d75,
        0xbfb9ddb23c3e0717, 0x3fb7fee004e1e5e5, 0xbfb0fb06dfee77de, 0x3fa3079edf524bf0,
        0xbf90962386d643be, 0x3f749c672df1ac90, 0xbf48d4aaaa7fe0ad, 0xbf2a1df5d4974bdd,
        0x3f23be12c65f3db2, 0xbef99538ddc9a65d, 0xbee78a7457488cbc, 0x3ed7ef6eaa3f0f09,
        0x3e9400af17a3c87e, 0xbeab8d3f744bcc24, 0x3e73173c61896b99, 0x3e7c8c1706da9c6b,
        0xbe51906bd23c3a14, 0xbe4a8579f5d7764c, 0x3e1aff246d11c00b, 0x3e1001a5108cf61f,
    ],
};

/// `erfinv(x) = x F`, where `1 - x² = e^-w` and `F = P(w - 3.125)` for `w ≤ 6.25`.
pub const ERFINV: Table = Table {
    single: &[
        0x3fd3aaf4, 0x3e75ec07, 0xbbc5b698, 0xba422bc4, 0x3943de43, 0xb768f567, 0xb5ba83a1,
        0x34e469fd, 0xb2d2ddbb, 0xb19e0095, 0x3033b7e3,
    ],
    double: &[
        0x3ffa755e7c99ae86, 0x3fcebd80d9b13df6, 0xbf78b6c33114ee07, 0xbf48457694833647,
        0x3f2879c2a20d5c7b, 0xbeed1d1f7cb74d48, 0xbeb6e8a53edbe3aa, 0x3e9c6b4f8bf5abef,
        0xbe5f36ce551bd6ae, 0xbe31a9eb9a50ba34, 0x3e120f4eb74015db, 0xbdcdc3d459be0a6f,
        0xbdac89613c8cb18d, 0x3d8722e2e3264092, 0xbd36d8e59416dff1, 0xbd26818464590298,
        0x3cfdb326e25a729b, 0xbc897185d0ae6416, 0xbca2bd9a114a241c, 0x3c7246364aa9cdee,
        0x3c351c9cdcf424f9, 0xbc1aa7880dde5133, 0xbb9318d355b02655, 0x3bb03fdc3697ef2a,
    ],
};

/// `erfinv(x) = x F`, where `1 - x² = e^-w` and `F = P(√w - 3.25)` for `w ≤ 16`.
pub const ERFINV_TAIL: Table = Table {
    single: &[
        0x40455e62, 0x3f80ac51, 0x3bafefe0, 0xbb7562b0, 0x3b23faed, 0xbae2f5ff, 0x3a761aac,
        0xb986a5d9,
    ],
    double: &[
        0x4008abcc380d5a48, 0x3ff0158a6d641d37, 0x3f75ffcfe5b6ca2a, 0xbf6ebadabb87a93d,
        0x3f6468eeca87dd3b, 0xbf5ba92413785267, 0x3f4f3cc54ca47219, 0xbf37448a7d04f5ef,
        0x3ef932dd0abd5690, 0x3f11e6839b47b682, 0xbf08cf19881018ee, 0x3eea29c19fd79eae,
        0x3ec88d69e2640216, 0xbed0d65a6be36ffd, 0x3eb91c8f022d198e, 0x3e5417cb137c6f83,
        0xbe9216bed1e45632, 0x3e784f036fcc787b,
    ],
};

/// `erfinv(x) = x F`, where `1 - x² = e^-w` and `F = √w (1 + P(8 / ∜w - 2.5))`.
pub const ERFINV_FAR: Table = Table {
    single: &[
        0xbc2cc3ba, 0xbc564c3f, 0xbb9e0616, 0xb8ac2ed0, 0x396ffc4e, 0x37827e7d, 0xb664ae07,
    ],
    double: &[
        0xbf859879f2084bdb, 0xbf8ac986d0ff5dbb, 0xbf73c065692c9048, 0xbf158bd1379b1baa,
        0x3f2de1411dc08a70, 0x3ef0a18df3cfbe81, 0xbec72b184ae360c1, 0xbe91a1da158ed7ad,
        0xbe713bb058c7854e, 0x3e47beaf02e1a688, 0x3df6139cd63e4a47, 0xbe0100902df5348f,
        0x3e2e96c33a30140b, 0x3e1ca62763aa53e3, 0xbe4607e57fd31805, 0xbe1cb0a15cdbdcb3,
        0x3e5541c6d1218e7a, 0xbe1ad044821a3fe5, 0xbe5bf8e898955c5a, 0x3e40059b32a11e69,
        0x3e5845e794a18ae8, 0xbe47608017242bdf, 0xbe4974c0e25df9ee, 0x3e4216368187d62e,
        0x3e286a7d3fe84edb, 0xbe2d8141c9f83f63, 0x3decc09a37f10747, 0x3e03091e2185d274,
        0xbde9a2c4aa9968dc, 0x3db36498587af155,
    ],
};

/// `1 / x! = 1 + x P(x)` for `|x| ≤ 0.5`.
pub const INVERSE_FACTORIAL: Table = Table {
    single: &[
        0x3f13c468, 0xbf27e7a0, 0xbd2c0bdf, 0x3e2a8934, 0xbd2cc534, 0xbc1dce86, 0x3be8ea06,
        0xba904f76,
    ],
    double: &[
        0x3fe2788cfc6fb619, 0xbfe4fcf4026afa2b, 0xbfa5815e8fa27684, 0x3fc5512320b43977,
        0xbfa59af103c16cfa, 0xbf83b4af28379cb7, 0x3f7d919c510859aa, 0xbf53171136ad5845,
        0xbf2c364db768fa02, 0x3f20c8aa84738ade, 0xbef51d53619659b8, 0xbeb5028bc6785cec,
        0x3eb316bfa7e7fef6, 0xbe8af6155e2bd02b,
    ],
};

/// `ln x! = (x + ½) ln x - x + P(1 / x)` for `x ≥ 8`.
pub const STIRLING: Table = Table {
    single: &[
        0x3f6b3f8e, 0x3daaab3b, 0xb7a0e281, 0xbb2f1d84,
    ],
    double: &[
        0x3fed67f1c864beb5, 0x3fb5555555554980, 0x3da32e32b85c8415, 0xbf66c16c793261d8,
        0x3e60085f33952cd6, 0x3f49fbb0c062094c, 0x3ee4f0cd51b4ce94, 0xbf46410f3836be2f,
        0x3f39e36f0445e66e,
    ],
};

/// `J0(x) = P(x²)` for `x ≤ 4`.
pub const J0: Table = Table {
    single: &[
        0x3f800000, 0xbe800000, 0x3c7ffffc, 0xb9e38dd0, 0x36e38614, 0xb3915256, 0x2ffc4b6b,
        0xac050904,
    ],
    double: &[
        0x3ff0000000000000, 0xbfcffffffffffffd, 0x3f8fffffffffff4c, 0xbf3c71c71c71aa41,
        0x3edc71c71c6d3185, 0xbe723456782ebd42, 0x3e002e85b40e2553, 0xbd8522a25ba4c03a,
        0x3d052273823bab0f, 0xbc80afd4d0af6c9f, 0x3bf519c379eb5fa6, 0xbb6325f6cf146d68,
    ],
};

/// `Y0(x) = 2/π J0(x) ln x + P(x²)` for `x ≤ 4`.
pub const Y0: Table = Table {
    single: &[
        0xbd9726b5, 0x3e35de5a, 0xbc83ad8a, 0x3a0d30a3, 0xb71f455e, 0x33dde1a9, 0xb04d8645,
        0x2c62c954,
    ],
    double: &[
        0xbfb2e4d699cbd01d, 0x3fc6bbcb4103427b, 0xbf9075b1bbf41261, 0x3f41a6206b7b7273,
        0xbee3e997941ac583, 0x3e7bce4a5f16d8d6, 0xbe0a6ee77b17946a, 0x3d92393b77316d2e,
        0xbd131051fe3c9996, 0x3c8f480528105dec, 0xbc046e9d66397a10, 0x3b7300916b9accd2,
    ],
};

/// `M` in `J0 + i Y0 = M(8 / x - 1) e^i(x + P(8 / x - 1)) / √x` for `x ≥ 4`.
pub const MODULUS0: Table = Table {
    single: &[
        0x3f4c1054, 0xbac2c385, 0xba31ac9d, 0x38715ba4, 0x36e62203, 0xb6455bfe,
    ],
    double: &[
        0x3fe9820a6bd25172, 0xbf58587ca024ad24, 0xbf4633091d522115, 0x3f0e371eeb7bab4d,
        0x3eda13c237b24250, 0xbeca094c13366533, 0x3e9db1c0787c2c22, 0x3e7377bc745e2a63,
        0xbe70bfea40f239a4, 0x3e53ba4a6255c320, 0xbe16cc61382a8991, 0xbe1cd7a9752cb1b2,
        0x3e13bb0be9222187, 0xbdfe03dae60af088, 0x3dc3c6f4966a9c3b, 0x3dd4bcadd8b4b55e,
        0xbdc4618e3f7e2fe1, 0x3d92454675723090,
    ],
};

/// `P` in `J0 + i Y0 = M(8 / x - 1) e^i(x + P(8 / x - 1)) / √x` for `x ≥ 4`.
pub const PHASE0: Table = Table {
    single: &[
        0xbf4d07e5, 0xbc7a33d8, 0x39ac9491, 0x38ab02ee, 0xb7800693,
    ],
    double: &[
        0xbfe9a0fcb6ea3e21, 0xbf8f467dfe409863, 0x3f359b3dec4e6a43, 0x3f155fca4887ff59,
        0xbef14d4eca5da5ff, 0x3e90dcb07c789122, 0x3ea9d4bf76e1f3d4, 0xbe90c03af8f8453c,
        0x3e5b2ea260c7a317, 0x3e4ecfefc48344e5, 0xbe445675889ce35f, 0x3e28e9cc5f40e289,
        0xbdf0a002a5963f34, 0xbdf38a3d40f0a7d1, 0x3df0d317776a9275, 0xbde2d6dc3070a709,
        0x3db7dfa5f4e116e9, 0x3dbda26312c26976, 0xbdaa1bccac6399d1,
    ],
};

/// `I0(x) = P(x²)` for `x ≤ 8`.
pub const I0: Table = Table {
    single: &[
        0x3f800000, 0x3e800001, 0x3c7fffd9, 0x39e38ff8, 0x36e37c87, 0x3392009c, 0x2ffe7bf5,
        0x2c38a8d0, 0x27d4fe43, 0x2482eecc,
    ],
    double: &[
        0x3ff0000000000000, 0x3fcfffffffffffef, 0x3f90000000000124, 0x3f3c71c71c719324,
        0x3edc71c71c763d34, 0x3e7234567862da95, 0x3e002e85c3f613d8, 0x3d8522a3f82c6a47,
        0x3d0522a839367ec2, 0x3c80b2eb587c8d29, 0x3bf5624acfbbbe11, 0x3b6686f3ee4678ca,
        0x3ad4abd098a5abfe, 0x3a397bc18744090e, 0x39b00b845500e28a,
    ],
};

/// `I0(x) = P(16 / x - 1) e^x / √x` for `x ≥ 8`.
pub const I0_FAR: Table = Table {
    single: &[
        0x3ecdea14, 0x3b5c3ade, 0x390ed3c0, 0x37420970, 0x35d61a58,
    ],
    double: &[
        0x3fd9bd428ad249a5, 0x3f6b87969bb93a86, 0x3f21daa72b5c2b45, 0x3ee75e5ee77154d2,
        0x3eb8e513cdba49dd, 0x3e93f4995f1f7c02, 0x3e77d0c8c2f2a1e9, 0x3e651d5271e543bc,
        0x3e5728ebaa3d37c8, 0x3e402e0e17d220f3, 0xbe3d787d483abb7e, 0xbe4c9e1877fc6497,
        0xbe35800f896838c4, 0x3e3f81f9a83dd457, 0x3e3bf0625aeebd50, 0xbe2aed1a475ec6f6,
        0xbe33634c6ac354b9, 0x3e12fc10bce585d4, 0x3e2280516dffed87, 0xbdf343bab283bc01,
        0xbe0633644c3f35cc, 0x3dc3f3d25db073b5, 0x3dd8ebd74a72c346,
    ],
};

/// `J1(x) = x P(x²)` for `x ≤ 4`.
pub const J1: Table = Table {
    single: &[
        0x3f000000, 0xbd7ffffb, 0x3b2aaa4c, 0xb86384c3, 0x35359aee, 0xb1bcd695, 0x2de6827f,
    ],
    double: &[
        0x3fdfffffffffffff, 0xbfafffffffffff97, 0x3f65555555554563, 0xbf0c71c71c6deedb,
        0x3ea6c16c1646f8ff, 0xbe3845c88ef9bd2f, 0x3dc27e4e18271d25, 0xbd4522739908a93d,
        0x3cc2c5c95bddb7ee, 0xbc3a5f769856331f, 0x3baa4d3150426164,
    ],
};

/// `Y1(x) = 2/π J1(x) ln x - 2 / πx + x P(x²)` for `x ≤ 4`.
pub const Y1: Table = Table {
    single: &[
        0xbe48c330, 0x3d5e9cae, 0xbb41ad07, 0x389635cd, 0xb584d474, 0x3214a47a, 0xae3e682c,
    ],
    double: &[
        0xbfc91866143cbc8a, 0x3fabd3975c75b4a0, 0xbf6835b97894bd81, 0x3f12c7dbffcdd13e,
        0xbeb0a780ac7466ea, 0x3e432e5a4d66d85a, 0xbdcf0ce334d03d35, 0x3d52a4e0068691ee,
        0xbcd14723a8035288, 0x3c4973dee20fae8d, 0xbbbe327cac1d3501, 0x3b29dcf1e2abf718,
    ],
};

/// `M` in `J1 + i Y1 = M(8 / x - 1) e^i(x - π/2 + P(8 / x - 1)) / √x` for `x ≥ 4`.
pub const MODULUS1: Table = Table {
    single: &[
        0x3f4cd907, 0x3b94a9fe, 0x3b0c530b, 0xb8f1533a, 0xb789b1cc, 0x36a72537,
    ],
    double: &[
        0x3fe99b20eefccc12, 0x3f729544fec0b02e, 0x3f6189c5a6cabea2, 0xbf1e34b22cd42da6,
        0xbef078c30d608550, 0x3ed6202064ab4ed0, 0xbea2175e97e27018, 0xbe833cf7841e9675,
        0x3e77d3011e5c6b55, 0xbe5808b391aa5261, 0x3e036478662d46e4, 0x3e24cedf1a403937,
        0xbe17b359f1e5f9fe, 0x3e0131ae28c3481b, 0xbdd64210c38a244c, 0xbddb4e7efb8f8995,
        0x3dd520c01ac02991, 0xbd8c195a566e39a6, 0xbda12a664f6d1019,
    ],
};

/// `P` in `J1 + i Y1 = M(8 / x - 1) e^i(x - π/2 + P(8 / x - 1)) / √x` for `x ≥ 4`.
pub const PHASE1: Table = Table {
    single: &[
        0xbf3d242d, 0x3d3c44a9, 0xba630a56, 0xb9766ff5, 0x38096caf, 0x35bba3b3, 0xb5acf9fa,
    ],
    double: &[
        0xbfe7a48597fcb58d, 0x3fa78893feaa3eb6, 0xbf4c624dffb24cbd, 0xbf2ec4f58dc05053,
        0x3f014e4bbc9c6d5f, 0x3eac498d391bd123, 0xbeb7dfde26a971a9, 0x3e97831abb7e868b,
        0xbe53698e90152cb4, 0xbe59a397c19db562, 0x3e4b1e1d70afc4fa, 0xbe2cc15ef5698b73,
        0x3ddbbb775558cd6d, 0x3dfd00d9d41f5c34, 0xbdf562abce30b2f2, 0x3de507c848e0f752,
        0xbdb178bfa584615b, 0xbdc1c35eb08711f1, 0x3dac633542775f63,
    ],
};

/// `I1(x) = x P(x²)` for `x ≤ 8`.
pub const I1: Table = Table {
    single: &[
        0x3f000000, 0x3d7fffe8, 0x3b2aabce, 0x38637ca4, 0x353686fe, 0x31be9d29, 0x2e229825,
        0x29cd76f1, 0x2695e925,
    ],
    double: &[
        0x3fe0000000000000, 0x3faffffffffffffb, 0x3f655555555555e8, 0x3f0c71c71c71b003,
        0x3ea6c16c16c337d6, 0x3e3845c8a0a4e161, 0x3dc27e4fb9d6ded8, 0x3d4522a410fbdbce,
        0x3cc2c97803a2e3f4, 0x3c3ab7ef898d374c, 0x3baf19e92c8fe859, 0x3b1e0e5d39b4eab1,
        0x3a8958ce9d12ccb0, 0x39eda62c532fc7fa, 0x3960ca76e7865258,
    ],
};

/// `I1(x) = P(16 / x - 1) e^x / √x` for `x ≥ 8`.
pub const I1_FAR: Table = Table {
    single: &[
        0x3ec75f3c, 0xbc1fbc28, 0xb965d033, 0xb7824700, 0xb60700cc,
    ],
    double: &[
        0x3fd8ebe783a8402f, 0xbf83f796198ee600, 0xbf2cbc54df173389, 0xbeef89c230a1afdb,
        0xbebec8e1a0a9a582, 0xbe9761371dc3a099, 0xbe7ad83906ded73e, 0xbe6727f594dd3665,
        0xbe592d6c048b0df7, 0xbe421025d3b1e736, 0x3e3e7fb95ca3e315, 0x3e4dfd9048477f72,
        0x3e34c22ad525a7b9, 0xbe40045bfdfc8a5d, 0xbe37e3d4f3365034, 0x3e2aac38150c3707,
        0x3e2aa89033c0af94, 0xbe127334ec9ec524, 0xbe1198a71696db4b, 0x3df28b249183b055,
        0x3de560bc35e06f30, 0xbdc32cfc698c1dcc,
    ],
};

/// 2/π in words of 64 bits, from its whole part on.
pub const TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];
