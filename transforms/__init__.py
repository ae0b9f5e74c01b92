"""Pure transforms, with no I/O: rows → bookings → stays → RFM → grades → segments → transitions."""
