// Constants of the assembly, on every processor.

// GELU(v) = max(v, 0) - a/p(a)¹⁶, with a = min(|v|, 6). This is formula
// 7.1.28 of Abramowitz and Stegun for erf, with √2 and ½ folded into p.
// The coefficients of p, lowest first, and then the 6.
DATA gelu<>+0(SB)/4, $1.044273782e+00
DATA gelu<>+4(SB)/4, $5.207516304e-02
DATA gelu<>+8(SB)/4, $2.207699846e-02
DATA gelu<>+12(SB)/4, $3.422739239e-03
DATA gelu<>+16(SB)/4, $3.968613701e-05
DATA gelu<>+20(SB)/4, $5.105520901e-05
DATA gelu<>+24(SB)/4, $5.621299664e-06
DATA gelu<>+28(SB)/4, $6.0
GLOBL gelu<>(SB), RODATA|NOPTR, $32

// The Taylor series of 2^f for |f| ≤ ½, and then the least exponent, which
// keeps results from being subnormal and so slow.
DATA exp<>+0(SB)/4, $1.000000000e+00
DATA exp<>+4(SB)/4, $6.931471806e-01
DATA exp<>+8(SB)/4, $2.402265070e-01
DATA exp<>+12(SB)/4, $5.550410866e-02
DATA exp<>+16(SB)/4, $9.618129108e-03
DATA exp<>+20(SB)/4, $1.333355815e-03
DATA exp<>+24(SB)/4, $-60.0
GLOBL exp<>(SB), RODATA|NOPTR, $32

// The bits of leastPeak.
#define LEAST_PEAK 0x21800000
