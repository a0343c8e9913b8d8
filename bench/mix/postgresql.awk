# Writes -v count=N transactions on the tables of workloads/postgresql.sql, a statement a line.

function transfer(    account, teller, branch, delta) {
	account = below(ACCOUNTS)
	teller = below(TELLERS)
	branch = teller % BRANCHES
	delta = below(10000) - 5000
	print "BEGIN"
	print "UPDATE accounts SET balance = balance + " delta " WHERE id = " account
	print "SELECT balance FROM accounts WHERE id = " account
	print "UPDATE tellers SET balance = balance + " delta " WHERE id = " teller
	print "UPDATE branches SET balance = balance + " delta " WHERE id = " branch
	print "INSERT INTO history VALUES (" teller ", " branch ", " account ", " delta ", now())"
	print "COMMIT"
}

function range(width,    first) {
	first = below(ACCOUNTS - width)
	return "BETWEEN " first " AND " first + width
}

BEGIN {
	ACCOUNTS = 100000
	TELLERS = 100
	BRANCHES = 10
	for (n = 0; n < count; n++) {
		kind = draw()
		if (kind < 0.55)
			transfer()
		else if (kind < 0.70)
			print "SELECT id, balance, owner FROM accounts WHERE id " range(50) \
				" ORDER BY balance DESC, id LIMIT 10"
		else if (kind < 0.82)
			print "SELECT branch, count(*), sum(balance), avg(balance) FROM accounts WHERE id " \
				range(200) " GROUP BY branch ORDER BY branch"
		else if (kind < 0.94)
			print "SELECT a.owner, h.delta, b.balance FROM history h JOIN accounts a ON a.id = h.account" \
				" JOIN branches b ON b.id = h.branch WHERE h.teller = " below(TELLERS) \
				" ORDER BY h.delta, a.id LIMIT 5"
		else
			print "DELETE FROM history WHERE teller = " below(TELLERS) " AND delta < " below(5000)
	}
}
