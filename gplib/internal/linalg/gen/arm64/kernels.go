package main

// multiply keeps the tile of C in R1, C's stride in R2, rows in R3, cols in R4, the panel
// of B in R5, and in R6 a zero if beta is zero.
func multiply() {
	const spillBytes = tileRows * panelBytes
	arg := begin("multiplyNEON", spillBytes, "c[] cRow rows cols slope a[] b[] bPanel depth ahead alpha beta")
	leave := flushSubnormals()
	emit("MOVD %s, R1; MOVD %s, R2; LSL $3, R2", arg["c"], arg["cRow"])
	emit("MOVD %s, R3; MOVD %s, R4; MOVD %s, R5", arg["rows"], arg["cols"], arg["b"])
	emit("MOVD %s, R6; LSL $1, R6", arg["beta"])

	emit("tile:; MOVD R1, R7")
	for range tileRows {
		emit("PRFM (R7), PSTL1KEEP; PRFM %d(R7), PSTL1KEEP; ADD R2, R7", panelBytes-8)
	}
	zeroSums()
	emit("MOVD %s, R7; MOVD R5, R8; MOVD %s, R9", arg["a"], arg["depth"])
	emit("step:; FLDPQ (R7), (F0, F1)")
	loadOperands("R8")
	emit("ADD $%d, R7; ADD $%[1]d, R8", panelBytes)
	for row := range tileRows {
		accumulate(row, row/2, row%2)
	}
	emit("SUBS $1, R9; BGT step")

	emit("FMOVD %s, F0; FMOVD %s, F1", arg["alpha"], arg["beta"])
	for r := sum(0, 0); r < sum(tileRows, 0); r++ {
		fmulLane(r, r, 0)
	}
	emit("CMP $%d, R3; BLT ragged; CMP $%d, R4; BLT ragged", tileRows, 2*tileVectors)
	emit("CBZ R6, write; MOVD R1, R7")
	for row := range tileRows {
		loadOperands("R7")
		accumulate(row, 1, 0)
		emit("ADD R2, R7")
	}
	emit("write:; MOVD R1, R7")
	for row := range tileRows {
		storeRow(sum(row, 0))
		emit("ADD R2, R7")
	}
	emit("B next")

	// A tile that the edge or the diagonal of C cuts through is finished from the stack.
	emit("ragged:; MOVD $spill-%d(SP), R8; MOVD R8, R7", spillBytes)
	for row := range tileRows {
		storeRow(sum(row, 0))
		emit("ADD $%d, R7", panelBytes)
	}
	emit("MOVD R1, R7; MOVD R3, R9; MOVD R4, R10; MOVD %s, R11", arg["slope"])
	emit("raggedRow:; MOVD ZR, R12")
	emit("raggedElement:; FMOVD (R8)(R12<<3), F2; CBZ R6, raggedWrite")
	emit("FMOVD (R7)(R12<<3), F3; FMADDD F1, F2, F3, F2")
	emit("raggedWrite:; FMOVD F2, (R7)(R12<<3); ADD $1, R12")
	emit("CMP R10, R12; BGE raggedNext; CMP $%d, R12; BLT raggedElement", 2*tileVectors)
	emit("raggedNext:; ADD R2, R7; ADD $%d, R8; ADD R11, R10; SUBS $1, R9; BGT raggedRow", panelBytes)

	emit("next:; ADD $%d, R1; MOVD %s, R7; ADD R7<<3, R5", panelBytes, arg["bPanel"])
	emit("SUBS $%d, R4; BGT tile", 2*tileVectors)
	leave()
}

// solve keeps T's strides in R1 and R2, the panel's in R3, the rows still to solve in R4,
// factor in R5, the current column of T in R6, the current row of the panel in R7, and
// in R10 to R13 the offsets of the band's rows of T.
func solve() {
	const offsets = 10
	arg := begin("solveNEON", 0, "t[] tAt tRow tStep x[] xAt xStep from to cols factor?")
	leave := flushSubnormals()
	emit("MOVD %s, R1; MOVD %s, R2; MOVD %s, R3", arg["tRow"], arg["tStep"], arg["xStep"])
	emit("LSL $3, R1; LSL $3, R2; LSL $3, R3; MOVBU %s, R5", arg["factor"])
	emit("MOVD %s, R4; MOVD %s, R0; SUBS R0, R4; BLE done", arg["to"], arg["from"])

	// Rows past the end repeat the last one, so that every read is within the triangle.
	emit("band:; MOVD ZR, R%d", offsets)
	for row := 1; row < tileRows; row++ {
		emit("ADD R1, R%d, R0; CMP $%d, R4; CSEL GT, R0, R%[1]d, R%[3]d", offsets+row-1, row, offsets+row)
	}
	emit("MOVD %s, R8; SUB R4, R8", arg["to"])
	emit("MOVD %s, R6; MOVD %s, R0; ADD R0<<3, R6; MUL R8, R1, R0; ADD R0, R6", arg["t"], arg["tAt"])
	emit("MOVD %s, R7; MOVD %s, R0; ADD R0<<3, R7", arg["x"], arg["xAt"])
	advance := func(first int) {
		for row := first; row < tileRows; row++ {
			emit("FMOVD (R6)(R%d), F%d", offsets+row, row%2)
			accumulate(row, row%2, 0)
		}
		emit("ADD R2, R6; ADD R3, R7")
	}
	zeroSums()
	emit("CBZ R8, finish; earlier:")
	loadOperands("R7")
	advance(0)
	emit("SUBS $1, R8; BGT earlier; finish:")

	for row := range tileRows {
		loadOperands("R7")
		for v := range tileVectors {
			fsub(firstOperand+v, firstOperand+v, sum(row, v))
		}
		emit("FMOVD (R6)(R%d), F1; CBZ R5, divide%d", offsets+row, row)
		storeRow(firstOperand)
		emit("FMOVD (R6)(R%d), F1; FSQRTD F1, F1", offsets+row)
		emit("divide%d:; FMOVD $1.0, F0; FDIVD F1, F0, F0", row)
		for v := range tileVectors {
			fmulLane(firstOperand+v, firstOperand+v, 0)
		}
		storeRow(firstOperand)
		emit("CBZ R5, solved%d; FMOVD F1, (R6)(R%d)", row, offsets+row)
		emit("solved%d:; SUBS $1, R4; BEQ done", row)
		advance(row + 1)
	}
	emit("B band; done:")
	leave()
}

// transpose works in blocks of 4×4.
func transpose() {
	arg := begin("transposeNEON", 0, "dst[] dstRow src[] srcRow rows cols")
	emit("MOVD %s, R0; MOVD %s, R1; LSL $3, R1", arg["dst"], arg["dstRow"])
	emit("MOVD %s, R2; MOVD %s, R3; LSL $3, R3; MOVD %s, R4", arg["src"], arg["srcRow"], arg["rows"])
	emit("band:; MOVD R0, R5; MOVD R2, R6; MOVD %s, R7", arg["cols"])
	emit("block:; MOVD R6, R8")
	for row := range 4 {
		emit("FLDPQ (R8), (F%d, F%d); ADD R3, R8", 2*row, 2*row+1)
	}
	for col := range 4 {
		zip, half := 1+col%2, col/2
		emit("VZIP%d V%d.D2, V%d.D2, V8.D2", zip, 2+half, half)
		emit("VZIP%d V%d.D2, V%d.D2, V9.D2", zip, 6+half, 4+half)
		emit("FSTPQ (F8, F9), (R5); ADD R1, R5")
	}
	emit("ADD $32, R6; SUBS $4, R7; BGT block")
	emit("ADD $32, R0; ADD R3<<2, R2; SUBS $4, R4; BGT band; RET")
}
