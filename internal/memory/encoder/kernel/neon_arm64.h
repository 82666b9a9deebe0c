// NEON instructions that Go's assembler lacks, all of ARMv8.0. Operands are
// numbers of vector registers, in Go's order, so the result is last. They work
// on four 32-bit lanes unless they widen or narrow.

#define OP2(code, n, d)    WORD $((code) | (n)<<5 | (d))
#define OP3(code, m, n, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))

#define FADD4(m, n, d)  OP3(0x4E20D400, m, n, d)
#define FSUB4(m, n, d)  OP3(0x4EA0D400, m, n, d) // n - m
#define FMUL4(m, n, d)  OP3(0x6E20DC00, m, n, d)
#define FDIV4(m, n, d)  OP3(0x6E20FC00, m, n, d) // n / m
#define FMLA4(m, n, d)  OP3(0x4E20CC00, m, n, d) // d + n·m
#define FMAX4(m, n, d)  OP3(0x4E20F400, m, n, d)
#define FMIN4(m, n, d)  OP3(0x4EA0F400, m, n, d)
#define FADDP4(m, n, d) OP3(0x6E20D400, m, n, d) // of neighbouring lanes
#define FMAXP4(m, n, d) OP3(0x6E20F400, m, n, d)
#define FABS4(n, d)     OP2(0x4EA0F800, n, d)
#define SCVTF4(n, d)    OP2(0x4E21D800, n, d)
#define FCVTNS4(n, d)   OP2(0x4E21A800, n, d)

// From 32 bits to 16. The second fills the upper half.
#define SQXTN(n, d)  OP2(0x0E614800, n, d)
#define SQXTN2(n, d) OP2(0x4E614800, n, d)

// From 8 bits to 16. The second of each reads the upper half.
#define SXTL(n, d)      OP2(0x0F08A400, n, d)
#define SXTL2(n, d)     OP2(0x4F08A400, n, d)
#define SMULL8(m, n, d)   OP3(0x0E20C000, m, n, d)
#define SMULL8_2(m, n, d) OP3(0x4E20C000, m, n, d)

// From 16 bits to 32, adding to d: neighbouring lanes, or half of n times a lane
// (0 to 3) of m, which is below 16.
#define SADALP(n, d)          OP2(0x4E606800, n, d)
#define SMLAL(m, lane, n, d)  OP3(0x0F402000 | (lane)<<20, m, n, d)
#define SMLAL2(m, lane, n, d) OP3(0x4F402000 | (lane)<<20, m, n, d)

// CLEAR zeroes four registers from d on.
#define ZERO(d)  OP2(0x4F000400, 0, d)
#define CLEAR(d) ZERO(d); ZERO(d+1); ZERO(d+2); ZERO(d+3)

#define COPY(n, d) OP3(0x4EA01C00, n, n, d)
