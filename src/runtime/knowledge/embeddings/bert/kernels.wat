;; The arithmetic of a BERT encoder, in 128-bit SIMD. The build assembles it to dist/kernels.wasm.
;; kernels.ts describes each export. Widths are multiples of 8, and numbers are f32 unless said otherwise.
(module
  (import "host" "memory" (memory 1))

  (func $sum (param $v v128) (result f32)
    (f32.add
      (f32.add (f32x4.extract_lane 0 (local.get $v)) (f32x4.extract_lane 1 (local.get $v)))
      (f32.add (f32x4.extract_lane 2 (local.get $v)) (f32x4.extract_lane 3 (local.get $v)))))

  ;; Eight columns at a time, with each two rows interleaved, which is how i32x4.dot_i16x8_s takes them.
  (func (export "pack") (param $from i32) (param $to i32) (param $inputs i32) (param $outputs i32)
    (local $column i32) (local $row i32) (local $at i32)
    (loop $columns
      (local.set $row (i32.const 0))
      (loop $rows
        (local.set $at
          (i32.add (i32.add (local.get $from) (local.get $column)) (i32.mul (local.get $row) (local.get $outputs))))
        (v128.store (local.get $to)
          (i8x16.shuffle 0 16 1 17 2 18 3 19 4 20 5 21 6 22 7 23
            (v128.load64_zero (local.get $at))
            (v128.load64_zero (i32.add (local.get $at) (local.get $outputs)))))
        (local.set $to (i32.add (local.get $to) (i32.const 16)))
        (br_if $rows (i32.lt_u (local.tee $row (i32.add (local.get $row) (i32.const 2))) (local.get $inputs))))
      (br_if $columns
        (i32.lt_u (local.tee $column (i32.add (local.get $column) (i32.const 8))) (local.get $outputs)))))

  ;; Up to 8191, so that 1536 products with a byte cannot overflow.
  (func (export "quantise") (param $from i32) (param $width i32) (param $to i32) (result f32)
    (local $at i32) (local $end i32) (local $most v128) (local $factor v128) (local $step f32)
    (local.set $end (i32.add (local.tee $at (local.get $from)) (i32.shl (local.get $width) (i32.const 2))))
    (loop $largest
      (local.set $most (f32x4.pmax (local.get $most) (f32x4.abs (v128.load (local.get $at)))))
      (br_if $largest (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end))))
    (local.set $step
      (f32.div
        (f32.max
          (f32.max (f32x4.extract_lane 0 (local.get $most)) (f32x4.extract_lane 1 (local.get $most)))
          (f32.max (f32x4.extract_lane 2 (local.get $most)) (f32x4.extract_lane 3 (local.get $most))))
        (f32.const 8191)))
    (local.set $factor (f32x4.splat (f32.div (f32.const 1) (local.get $step))))
    (loop $round
      (v128.store (local.get $to)
        (i16x8.narrow_i32x4_s
          (i32x4.trunc_sat_f32x4_s (f32x4.nearest (f32x4.mul (v128.load (local.get $from)) (local.get $factor))))
          (i32x4.trunc_sat_f32x4_s
            (f32x4.nearest (f32x4.mul (v128.load offset=16 (local.get $from)) (local.get $factor))))))
      (local.set $to (i32.add (local.get $to) (i32.const 16)))
      (br_if $round (i32.lt_u (local.tee $from (i32.add (local.get $from) (i32.const 32))) (local.get $end))))
    (local.get $step))

  ;; Four rows by eight columns at a time, as their sums then fit in registers. Nearly all the time goes here.
  ;; A row of $rows or of $to starts 6208 bytes after the last: ROW_BYTES in kernels.ts.
  (func (export "multiply")
    (param $rows i32) (param $weights i32) (param $inputs i32) (param $outputs i32) (param $to i32)
    (local $at i32) (local $rowEnd i32) (local $toEnd i32) (local $left v128) (local $right v128) (local $pair v128)
    (local $a v128) (local $b v128) (local $c v128) (local $d v128)
    (local $e v128) (local $f v128) (local $g v128) (local $h v128)
    (local.set $rowEnd (i32.add (local.get $rows) (i32.shl (local.get $inputs) (i32.const 1))))
    (local.set $toEnd (i32.add (local.get $to) (i32.shl (local.get $outputs) (i32.const 2))))
    (loop $columns
      (local.set $a (local.tee $b (local.tee $c (local.tee $d (v128.const i64x2 0 0)))))
      (local.set $e (local.tee $f (local.tee $g (local.tee $h (v128.const i64x2 0 0)))))
      (local.set $at (local.get $rows))
      (loop $pairs
        (local.set $left (v128.load8x8_s (local.get $weights)))
        (local.set $right (v128.load8x8_s offset=8 (local.get $weights)))
        (local.set $pair (v128.load32_splat (local.get $at)))
        (local.set $a (i32x4.add (local.get $a) (i32x4.dot_i16x8_s (local.get $pair) (local.get $left))))
        (local.set $b (i32x4.add (local.get $b) (i32x4.dot_i16x8_s (local.get $pair) (local.get $right))))
        (local.set $pair (v128.load32_splat offset=6208 (local.get $at)))
        (local.set $c (i32x4.add (local.get $c) (i32x4.dot_i16x8_s (local.get $pair) (local.get $left))))
        (local.set $d (i32x4.add (local.get $d) (i32x4.dot_i16x8_s (local.get $pair) (local.get $right))))
        (local.set $pair (v128.load32_splat offset=12416 (local.get $at)))
        (local.set $e (i32x4.add (local.get $e) (i32x4.dot_i16x8_s (local.get $pair) (local.get $left))))
        (local.set $f (i32x4.add (local.get $f) (i32x4.dot_i16x8_s (local.get $pair) (local.get $right))))
        (local.set $pair (v128.load32_splat offset=18624 (local.get $at)))
        (local.set $g (i32x4.add (local.get $g) (i32x4.dot_i16x8_s (local.get $pair) (local.get $left))))
        (local.set $h (i32x4.add (local.get $h) (i32x4.dot_i16x8_s (local.get $pair) (local.get $right))))
        (local.set $weights (i32.add (local.get $weights) (i32.const 16)))
        (br_if $pairs (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (local.get $rowEnd))))
      (v128.store (local.get $to) (local.get $a))
      (v128.store offset=16 (local.get $to) (local.get $b))
      (v128.store offset=6208 (local.get $to) (local.get $c))
      (v128.store offset=6224 (local.get $to) (local.get $d))
      (v128.store offset=12416 (local.get $to) (local.get $e))
      (v128.store offset=12432 (local.get $to) (local.get $f))
      (v128.store offset=18624 (local.get $to) (local.get $g))
      (v128.store offset=18640 (local.get $to) (local.get $h))
      (br_if $columns (i32.lt_u (local.tee $to (i32.add (local.get $to) (i32.const 32))) (local.get $toEnd)))))

  (func (export "dequantise") (param $row i32) (param $width i32) (param $step f32) (param $steps i32) (param $bias i32)
    (local $at i32)
    (loop $each
      (v128.store (i32.add (local.get $row) (local.get $at))
        (f32x4.add
          (f32x4.mul
            (f32x4.convert_i32x4_s (v128.load (i32.add (local.get $row) (local.get $at))))
            (f32x4.mul (f32x4.splat (local.get $step)) (v128.load (i32.add (local.get $steps) (local.get $at)))))
          (v128.load (i32.add (local.get $bias) (local.get $at)))))
      (br_if $each
        (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (i32.shl (local.get $width) (i32.const 2))))))

  ;; max(x, 0) - |x| / (2 p^4), where p is the polynomial of Abramowitz and Stegun 26.2.18 for the normal distribution.
  (func (export "gelu") (param $at i32) (param $width i32)
    (local $end i32) (local $x v128) (local $size v128) (local $p v128)
    (local.set $end (i32.add (local.get $at) (i32.shl (local.get $width) (i32.const 2))))
    (loop $each
      (local.set $size (f32x4.abs (local.tee $x (v128.load (local.get $at)))))
      (local.set $p (f32x4.mul (local.get $size) (f32x4.splat (f32.const 0.019527))))
      (local.set $p (f32x4.mul (local.get $size) (f32x4.add (local.get $p) (f32x4.splat (f32.const 0.000344)))))
      (local.set $p (f32x4.mul (local.get $size) (f32x4.add (local.get $p) (f32x4.splat (f32.const 0.115194)))))
      (local.set $p (f32x4.mul (local.get $size) (f32x4.add (local.get $p) (f32x4.splat (f32.const 0.196854)))))
      (local.set $p (f32x4.add (local.get $p) (f32x4.splat (f32.const 1))))
      (local.set $p (f32x4.mul (local.get $p) (local.get $p)))
      (v128.store (local.get $at)
        (f32x4.sub
          (f32x4.pmax (local.get $x) (v128.const i64x2 0 0))
          (f32x4.div (local.get $size) (f32x4.mul (local.get $p) (f32x4.add (local.get $p) (local.get $p))))))
      (br_if $each (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end)))))

  (func (export "addAndNormalise")
    (param $row i32) (param $other i32) (param $width i32) (param $gain i32) (param $bias i32)
    (local $at i32) (local $bytes i32) (local $x v128) (local $sums v128) (local $squares v128)
    (local $mean f32) (local $factor f32)
    (local.set $bytes (i32.shl (local.get $width) (i32.const 2)))
    (loop $add
      (v128.store (i32.add (local.get $row) (local.get $at))
        (local.tee $x
          (f32x4.add
            (v128.load (i32.add (local.get $row) (local.get $at)))
            (v128.load (i32.add (local.get $other) (local.get $at))))))
      (local.set $sums (f32x4.add (local.get $sums) (local.get $x)))
      (local.set $squares (f32x4.add (local.get $squares) (f32x4.mul (local.get $x) (local.get $x))))
      (br_if $add (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $bytes))))
    (local.set $mean (f32.div (call $sum (local.get $sums)) (f32.convert_i32_u (local.get $width))))
    (local.set $factor
      (f32.div (f32.const 1)
        (f32.sqrt
          (f32.sub
            (f32.div (call $sum (local.get $squares)) (f32.convert_i32_u (local.get $width)))
            (f32.mul (local.get $mean) (local.get $mean))))))
    (local.set $at (i32.const 0))
    (loop $scale
      (local.set $x (f32x4.sub (v128.load (i32.add (local.get $row) (local.get $at))) (f32x4.splat (local.get $mean))))
      (v128.store (i32.add (local.get $row) (local.get $at))
        (f32x4.add
          (f32x4.mul
            (f32x4.mul (local.get $x) (f32x4.splat (local.get $factor)))
            (v128.load (i32.add (local.get $gain) (local.get $at))))
          (v128.load (i32.add (local.get $bias) (local.get $at)))))
      (br_if $scale (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $bytes)))))

  (func (export "dots")
    (param $vector i32) (param $width i32) (param $rows i32) (param $stride i32) (param $count i32) (param $to i32)
    (local $at i32) (local $sums v128)
    (loop $row
      (local.set $at (i32.const 0))
      (local.set $sums (v128.const i64x2 0 0))
      (loop $each
        (local.set $sums
          (f32x4.add (local.get $sums)
            (f32x4.add
              (f32x4.mul
                (v128.load (i32.add (local.get $vector) (local.get $at)))
                (v128.load (i32.add (local.get $rows) (local.get $at))))
              (f32x4.mul
                (v128.load offset=16 (i32.add (local.get $vector) (local.get $at)))
                (v128.load offset=16 (i32.add (local.get $rows) (local.get $at)))))))
        (br_if $each
          (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 32))) (i32.shl (local.get $width) (i32.const 2)))))
      (f32.store (local.get $to) (call $sum (local.get $sums)))
      (local.set $to (i32.add (local.get $to) (i32.const 4)))
      (local.set $rows (i32.add (local.get $rows) (local.get $stride)))
      (br_if $row (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  (func (export "byteDots")
    (param $vector i32) (param $width i32) (param $rows i32) (param $stride i32) (param $count i32) (param $to i32)
    (param $scale f32)
    (local $at i32) (local $sums v128)
    (loop $row
      (local.set $at (i32.const 0))
      (local.set $sums (v128.const i64x2 0 0))
      (loop $each
        (local.set $sums
          (i32x4.add (local.get $sums)
            (i32x4.dot_i16x8_s
              (v128.load (i32.add (local.get $vector) (i32.shl (local.get $at) (i32.const 1))))
              (v128.load8x8_s (i32.add (local.get $rows) (local.get $at))))))
        (br_if $each (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (local.get $width))))
      (f32.store (local.get $to) (f32.mul (local.get $scale) (call $sum (f32x4.convert_i32x4_s (local.get $sums)))))
      (local.set $to (i32.add (local.get $to) (i32.const 4)))
      (local.set $rows (i32.add (local.get $rows) (local.get $stride)))
      (br_if $row (local.tee $count (i32.sub (local.get $count) (i32.const 1))))))

  (func (export "mix")
    (param $shares i32) (param $width i32) (param $rows i32) (param $stride i32) (param $count i32) (param $to i32)
    (local $at i32) (local $row i32) (local $end i32) (local $share v128) (local $left v128) (local $right v128)
    (local.set $end (i32.add (local.get $shares) (i32.shl (local.get $count) (i32.const 2))))
    (loop $columns
      (local.set $left (local.tee $right (v128.const i64x2 0 0)))
      (local.set $at (local.get $shares))
      (local.set $row (local.get $rows))
      (loop $each
        (local.set $share (v128.load32_splat (local.get $at)))
        (local.set $left (f32x4.add (local.get $left) (f32x4.mul (local.get $share) (v128.load (local.get $row)))))
        (local.set $right
          (f32x4.add (local.get $right) (f32x4.mul (local.get $share) (v128.load offset=16 (local.get $row)))))
        (local.set $row (i32.add (local.get $row) (local.get $stride)))
        (br_if $each (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 4))) (local.get $end))))
      (v128.store (local.get $to) (local.get $left))
      (v128.store offset=16 (local.get $to) (local.get $right))
      (local.set $to (i32.add (local.get $to) (i32.const 32)))
      (local.set $rows (i32.add (local.get $rows) (i32.const 32)))
      (br_if $columns (local.tee $width (i32.sub (local.get $width) (i32.const 8)))))))
