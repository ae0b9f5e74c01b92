# The extranet download, for one or more properties. Its statuses are in English in every locale.
name: Booking.com
required_groups: [booking_id, guest_headers, check_in, amount, status]
columns:
  booking_id:
    [Book number, Reservation Number, Buchungsnummer, Número de reserva, Numéro de réservation, N° di prenotazione,
     Número da reserva, 予約番号]
  check_in: [Check-in, Arrival, Anreise, Entrada, Arrivée, Arrivo, Chegada, チェックイン]
  check_out: [Check-out, Departure, Abreise, Salida, Départ, Partenza, Saída, チェックアウト]
  nights: [Duration (nights), Aufenthaltsdauer (Nächte), Duración (noches), Durée (nuits), Durata (notti), Duração (diárias)]
  amount: [Price, Total Payment, Preis, Precio, Tarif, Prezzo, Preço, 料金]
  status: [Status, Estado, Statut, Stato, ステータス]
  booked_at: [Booked on, Gebucht am, Fecha de reserva, Data di prenotazione, 予約日]
guest_headers: [Booked by, Booker Name, Gebucht von, Reservado por, Réservé par, Prenotato da, 予約者名]
statuses:
  cancelled: [cancelled_by_booking_dot_com]
