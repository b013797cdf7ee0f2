# %% [markdown]
# # Does a betting system help?
#
# Run these cells in VS Code or Spyder, open the file with Jupytext, or paste them into a notebook.
# The DataFrames need pandas.

# %%
import craps_sql as craps

db = craps.connect("notebook.db")  # each call below is saved as it returns

# %% [markdown]
# ## One evening at the table

# %%
players = [craps.Entrant("Ann", 300, "pass"), craps.Entrant("Bob", 300, "martingale")]
run = craps.run_simulation(db, players, rounds=100, seed=1, rules="casino")
run  # noqa: B018 - a cell shows its last line

# %%
craps.replay(db, run.simulation_id, last=3)

# %%
craps.plot_report(craps.report_details(db, run.simulation_id))

# %% [markdown]
# ## Many evenings, on the same dice

# %%
comparison = craps.compare(db, ["pass", "martingale"], trials=100, rolls=50, seed=1)
comparison  # noqa: B018

# %%
comparison.to_frame()[["name", "mean_net", "mean_net_ci_low", "mean_net_ci_high", "p_ruin"]]

# %% [markdown]
# ## No system changes the edge of a bet

# %%
craps.edges("casino").to_frame().nsmallest(10, "edge")[["bet", "edge"]]

# %%
db.close()
