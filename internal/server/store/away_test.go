package store

import "time"

func testLateYesLapses(f *fixture) {
	approved, unanswered := f.ask("s", "rm a"), f.ask("s", "rm b")
	f.pass(time.Minute)
	f.equal(len(must(f.Expire(f.ctx))), 2)
	f.fails(third(f.Park(f.ctx, f.machine.ID, approved.ID, "later")), "away or by held")
	for _, q := range []Question{approved, unanswered} {
		f.ok(third(f.Park(f.ctx, f.machine.ID, q.ID, "held")))
		f.ok(f.Miss(f.ctx, []string{q.ID}))
	}
	f.pass(parkedLife - time.Hour)
	f.equal(len(must(f.AbandonAll(f.ctx, 0)))+len(must(f.Expire(f.ctx))), 0)
	f.equal(must(f.Answer(f.ctx, approved.ID, Answer{Value: "yes"})).LateYes, Ready)
	f.ok(f.SetRunEnded(f.ctx, f.machine, "s", true))
	f.pass(time.Hour)
	f.equal(must(f.Use(f.ctx, f.machine.ID, approved.ID)), false)
	f.equal(must(f.AnyQuestion(f.ctx, approved.ID)).Parking, Parking{ParkedFor: "held", LateYes: Lapsed, RunEnded: true})
	f.equal(must(f.Expire(f.ctx))[0].ID, unanswered.ID)
	f.ok(third(f.Park(f.ctx, f.machine.ID, unanswered.ID, "held")))
	f.equal(f.status(unanswered), Expired)
}

func testAwayRunsOut(f *fixture) {
	away := func() Absences { return must(f.Absences(f.ctx, f.machine.ID)) }
	f.ok(f.SetAway(f.ctx, "", true, time.Hour, f.device))
	f.ok(f.ReportAway(f.ctx, f.machine, true, 2*time.Hour))
	f.equal(away().On(f.machine).By, "phone")
	f.pass(time.Hour)
	f.equal([]bool{away().SetByPerson(f.machine) == nil, away().On(f.machine).Desk}, []bool{true, true})
	f.ok(f.SetAway(f.ctx, f.machine.ID, false, 0, f.device))
	f.equal(away().CalledBack(f.machine), true)
	f.pass(time.Hour)
	f.equal(away().CalledBack(f.machine), false)
}

func testRevokingAMachineEndsWhatItHeld(f *fixture) {
	q := f.ask("s", "rm a")
	f.ok(third(f.Park(f.ctx, f.machine.ID, q.ID, "away")))
	must(f.Answer(f.ctx, q.ID, Answer{Value: "yes"}))
	f.ok(f.SetGrants(f.ctx, f.machine, []Grant{{ID: "a"}, {ID: "b"}}))
	f.ok(f.RevokeGrant(f.ctx, Everyone, "", "a"))
	f.equal(must(f.Grants(f.ctx, Everyone)), []MachineGrant{{Grant{ID: "b"}, f.machine.ID, "laptop"}})
	must(f.RevokeMachine(f.ctx, f.machine.ID, "phone"))
	f.equal([]any{len(must(f.Grants(f.ctx, Everyone))), must(f.AnyQuestion(f.ctx, q.ID)).LateYes}, []any{0, Void})
}

func testLoginCodes(f *fixture) {
	code, key, err := f.StartLogin(f.ctx, "box", "192.0.2.1")
	f.ok(err)
	for range maxLogins - 1 {
		f.ok(third(f.StartLogin(f.ctx, "box", "192.0.2.1")))
	}
	f.is(third(f.StartLogin(f.ctx, "box", "192.0.2.1")), ErrCrowded)
	f.pass(LoginLife)
	f.is(second(f.ConfirmLogin(f.ctx, firstAdmin, code, "")), ErrNotFound)
	f.is(second(f.LoginByKey(f.ctx, key)), ErrNotFound)

	code, key, err = f.StartLogin(f.ctx, "box", "192.0.2.1")
	f.ok(err)
	must(f.ConfirmLogin(f.ctx, firstAdmin, code, "build box"))
	f.equal(must(f.MachineByKey(f.ctx, key)).Name, "build box")
}
