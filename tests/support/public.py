"""SQL queries that turn the public data sets into bookings."""

from support.hotel import get_public_data_path


def build_travel_agents_query():
    return f"""SELECT nullif(agent, 'NULL') guest_id, hotel property, reservation_status status,
            strptime(concat(arrival_date_year, arrival_date_month, arrival_date_day_of_month), '%Y%B%d')::date check_in,
            check_in + (stays_in_weekend_nights::int + stays_in_week_nights::int) check_out,
            adr::decimal(18, 4) * (check_out - check_in) amount
        FROM read_csv('{get_public_data_path("data/hotel_booking_demand.csv.gz")}', all_varchar = true)"""


def build_purchases_query(name):
    return f"SELECT customer guest_id, date, amount FROM '{get_public_data_path(f'data/{name}.parquet')}'"
