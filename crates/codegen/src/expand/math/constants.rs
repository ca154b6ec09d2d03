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

/// 2/π in words of 64 bits, from its whole part on.
pub const TWO_OVER_PI: [u64; 20] = [
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
];
